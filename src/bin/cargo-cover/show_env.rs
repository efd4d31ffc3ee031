//! `cargo cover show-env`: coverage for Cargo commands that something else runs.

use crate::build::{Build, Purpose};
use crate::cargo_args::CargoArgs;
use crate::cli::ShowEnvArgs;
use crate::data::DataDirs;
use crate::workspace::PLAIN_DIR_VARIABLE;
use anyhow::Result;
use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

pub fn show(args: &ShowEnvArgs, cargo: CargoArgs) -> Result<ExitCode> {
    let build = Build::prepare(&args.build, &cargo, Purpose::Test)?;
    let (workspace, build_dir) = (&build.workspace, &build.settings.build_dir);
    let data = DataDirs::of(workspace).current;
    let mut paths = vec![
        ("RUSTC_WRAPPER", &build.wrappers.outer),
        ("RUSTC_WORKSPACE_WRAPPER", &build.wrappers.workspace),
        ("RUSTDOC", &build.wrappers.rustdoc),
        ("CARGO_TARGET_DIR", build_dir),
        (PLAIN_DIR_VARIABLE, &workspace.plain_dir),
        ("RUSTCOVERDIR", &data),
    ];
    paths.extend(
        (workspace.plain_build_dir != workspace.plain_dir)
            .then_some(("CARGO_BUILD_BUILD_DIR", build_dir)),
    );
    paths.extend(
        (args.build.include_build_script || args.build.include_proc_macros)
            .then_some(("RUSTCOVERBUILDDIR", &data)),
    );
    let variables = paths
        .into_iter()
        .map(|(name, path)| (name, OsString::from(path)))
        .chain(build.variables.clone());
    let script: String = variables
        .map(|(name, value)| assignment(args, name, &value.to_string_lossy()) + "\n")
        .collect();
    _ = std::io::stdout().write_all(script.as_bytes());
    Ok(ExitCode::SUCCESS)
}

/// Sets a variable in the chosen shell, whatever characters the value has.
fn assignment(shell: &ShowEnvArgs, name: &str, value: &str) -> String {
    let posix = format!("'{}'", value.replace('\'', r"'\''"));
    let json = serde_json::json!(value);
    if shell.sh {
        format!("export {name}={posix}")
    } else if shell.csh {
        format!("setenv {name} {};", posix.replace('!', r"\!"))
    } else if shell.fish {
        format!(
            "set -gx {name} '{}'",
            value.replace('\\', r"\\").replace('\'', r"\'")
        )
    } else if shell.pwsh {
        // PowerShell takes typographic quotes for quotes too.
        let doubled = value
            .chars()
            .flat_map(|it| std::iter::repeat_n(it, 1 + usize::from("'‘’‚‛".contains(it))));
        format!("$env:{name}='{}'", doubled.collect::<String>())
    } else if shell.cmd {
        format!("set \"{name}={value}\"")
    } else if shell.nu {
        format!("$env.{name} = {json}")
    } else if shell.xonsh {
        format!("${name} = {json}")
    } else if value
        .chars()
        .all(|it| it.is_alphanumeric() || "/._-".contains(it))
    {
        // Bare, so that it also suits files of variables such as `$GITHUB_ENV`.
        format!("{name}={value}")
    } else {
        format!("{name}={posix}")
    }
}
