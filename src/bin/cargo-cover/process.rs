//! Makes the end of another program our own.

use anyhow::{Context, Result};
use std::process::{Command, ExitCode, ExitStatus};

/// A child's status as ours. Death by a signal is 128 plus its number, as in a shell.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None::<i32>;
    let code = status.code().or(signal.map(|signal| 128 + signal));
    ExitCode::from(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(101))
}

/// Runs `command` in our place, so that Cargo sees just how it ended.
pub fn run_instead(command: &mut Command) -> Result<ExitCode> {
    #[cfg(unix)]
    let status = Err(std::os::unix::process::CommandExt::exec(command));
    #[cfg(not(unix))]
    let status = command.status();
    status.map(exit_code).with_context(|| cannot_run(command))
}

/// The context of an error in starting `command`.
pub fn cannot_run(command: &Command) -> String {
    format!("cannot run {}", command.get_program().display())
}
