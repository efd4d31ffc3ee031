//! Scripts that complete `cargo cover`, beside whatever completes the rest of `cargo`.

use crate::cli::Cli;
use anyhow::Result;
use cargo_cover::completion_script;
use cargo_cover::report::write_to;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

/// Bash has one function for each command, so ours hands all but `cover` back to Cargo's.
const BASH_DISPATCH: &str = r#"
declare -F _cargo >/dev/null || _completion_loader cargo 2>/dev/null
_cargo_with_cover() {
    if [[ ${COMP_WORDS[1]} == cover && $COMP_CWORD -gt 1 ]]; then
        _cargocover "$@"
    elif declare -F _cargo >/dev/null; then
        _cargo "$@"
    fi
}
complete -F _cargo_with_cover -o bashdefault -o default cargo
"#;

pub fn print(shell: Shell) -> Result<()> {
    let ours = Cli::command();
    let script = match shell {
        // The generated script loses track of subcommands if the name has a hyphen.
        Shell::Bash => {
            let own = completion_script(shell, ours.name("cargocover"));
            [&own, BASH_DISPATCH.as_bytes()].concat()
        }
        // Cargo's own script calls `_cargo-cover`.
        Shell::Zsh => completion_script(shell, ours),
        _ => completion_script(shell, Command::new("cargo").subcommand(ours.name("cover"))),
    };
    write_to(std::io::stdout(), |out| out.write_all(&script))
}
