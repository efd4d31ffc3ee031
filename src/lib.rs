//! What the `cargo cover` and `covdata` commands share.

pub mod input;
pub mod report;

/// Prints the script with which `shell` completes `command`.
pub fn print_completions(
    shell: clap_complete::Shell,
    mut command: clap::Command,
) -> anyhow::Result<()> {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    report::write_to(std::io::stdout(), |out| out.write_all(&script))
}
