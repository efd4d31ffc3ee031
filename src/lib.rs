//! What the `cargo cover` and `covdata` commands share.

pub mod input;
pub mod report;

/// The script with which `shell` completes `command`.
pub fn completion_script(shell: clap_complete::Shell, mut command: clap::Command) -> Vec<u8> {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    script
}
