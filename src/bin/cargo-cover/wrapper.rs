//! Installs this program as Cargo's rustc wrappers, and acts as one when called by such a name.
//!
//! Being `RUSTC_WORKSPACE_WRAPPER` makes Cargo keep members' artifacts apart by flavour. Being
//! `RUSTC_WRAPPER` too keeps a user's sccache from answering for us, and reaches dependencies. Being
//! `RUSTDOC` lets doctests find the runtime.

use crate::process::{exit_code, run_instead};
use anyhow::{Context, Result};
use cover_instrument::wrapper::{self, Settings};
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const OUTER: &str = "cargo-cover-wrapper";
const INNER: &str = "cargo-cover-workspace-wrapper";
const RUSTDOC: &str = "cargo-cover-rustdoc-wrapper";
const SETTINGS: &str = "settings.json";

pub struct Wrappers {
    pub outer: PathBuf,
    pub workspace: PathBuf,
    pub rustdoc: PathBuf,
}

/// Whether `program` is one of our wrappers.
pub fn is_ours(program: &Path) -> bool {
    program
        .file_stem()
        .is_some_and(|name| name == OUTER || name == INNER || name == RUSTDOC)
}

/// Identifies this build of the tool, so that an upgrade reuses nothing that the old one made.
pub fn tool_identity() -> Result<String> {
    let metadata = std::env::current_exe()
        .and_then(fs::metadata)
        .context("cannot find our own executable")?;
    Ok(format!(
        "{} {} {:?}",
        env!("CARGO_PKG_VERSION"),
        metadata.len(),
        metadata.modified()?
    ))
}

pub fn install(settings: &Settings) -> Result<Wrappers> {
    let directory = settings.flavor_dir();
    let context = || format!("cannot write to {}", directory.display());
    fs::create_dir_all(&directory).with_context(context)?;
    let (path, text) = (
        directory.join(SETTINGS),
        serde_json::to_vec(settings).with_context(context)?,
    );
    if !fs::read(&path).is_ok_and(|old| old == text) {
        covdata::write_atomically(&path, |file| file.write_all(&text))?;
    }
    // It must be older than any compilation that depends on it.
    wrapper::PlainMacros::open(settings)?;
    Ok(Wrappers {
        outer: link(&directory, OUTER)?,
        workspace: link(&directory, INNER)?,
        rustdoc: link(&directory, RUSTDOC)?,
    })
}

/// Gives this program another name in `directory`.
pub fn link(directory: &Path, name: &str) -> Result<PathBuf> {
    let (executable, path) = (
        std::env::current_exe()?,
        directory.join(format!("{name}{EXE_SUFFIX}")),
    );
    let context = || format!("cannot write to {}", directory.display());
    if !path.exists() {
        _ = fs::remove_file(&path);
        #[cfg(unix)]
        std::os::unix::fs::symlink(&executable, &path).with_context(context)?;
        #[cfg(not(unix))]
        fs::copy(&executable, &path).with_context(context)?;
    }
    Ok(path)
}

/// Does the wrapper's work if the program was started as one.
pub fn run_if_called_as(arguments: &[OsString]) -> Option<Result<ExitCode>> {
    let is_wrapper = |argument: &&OsString| is_ours(argument.as_ref());
    let wrappers: Vec<&Path> = arguments
        .iter()
        .take_while(is_wrapper)
        .map(Path::new)
        .collect();
    let path = wrappers.last()?.with_file_name(SETTINGS);
    let run = || {
        let text = fs::read(&path)
            .with_context(|| format!("cannot read {}; run `cargo cover` again", path.display()))?;
        let settings: Settings = serde_json::from_slice(&text)?;
        let is_called = |name: &str| {
            wrappers
                .iter()
                .any(|it| it.file_stem() == Some(name.as_ref()))
        };
        let command = &arguments[wrappers.len()..];
        if is_called(RUSTDOC) {
            let mut rustdoc = Command::new(&settings.rustdoc);
            return run_instead(rustdoc.args(command).args(settings.runtime_search()));
        }
        let status = wrapper::run(&settings, command, is_called(INNER), &mut std::io::stderr())?;
        Ok(exit_code(status))
    };
    Some(run())
}
