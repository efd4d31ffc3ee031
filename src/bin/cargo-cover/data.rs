//! Where runs keep their data, and how one run's gives way to the next's.

use crate::cargo_args::CargoArgs;
use crate::cli::CleanArgs;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

pub struct DataDirs {
    /// The last run's.
    pub current: PathBuf,
    /// The one before, to say what changed.
    pub previous: PathBuf,
    /// What build scripts and proc macros write, until the build has succeeded.
    pub from_build: PathBuf,
    /// A copy of the last run with `--per-test` that passed.
    pub per_test: PathBuf,
}

impl DataDirs {
    pub fn of(workspace: &Workspace) -> Self {
        let [current, previous, from_build, per_test] =
            ["data", "previous", "data-from-build", "per-test"]
                .map(|name| workspace.cover_dir.join(name));
        Self {
            current,
            previous,
            from_build,
            per_test,
        }
    }

    /// Makes the current directory ready for a run, and empty unless the data is to add up.
    pub fn begin(&self, keep: bool) -> Result<()> {
        let context = || format!("cannot prepare {}", self.current.display());
        if !keep && self.current.exists() {
            remove(&self.previous)?;
            fs::rename(&self.current, &self.previous).with_context(context)?;
        }
        fs::create_dir_all(&self.current).with_context(context)?;
        for entry in fs::read_dir(&self.from_build).into_iter().flatten() {
            entry
                .and_then(|entry| fs::rename(entry.path(), self.current.join(entry.file_name())))
                .with_context(context)?;
        }
        Ok(())
    }
}

/// Writes a meta file for each crate, so that one that no program links still counts as missed.
pub fn write_denominators(directory: &Path, mode: covdata::Mode, blobs: &[Vec<u8>]) -> Result<()> {
    for blob in blobs {
        let (name, bytes) = covdata::meta_file(mode, &[blob]);
        let path = directory.join(name);
        if !path.exists() {
            covdata::write_atomically(&path, |file| file.write_all(&bytes))?;
        }
    }
    Ok(())
}

pub fn remove(directory: &Path) -> Result<()> {
    match fs::remove_dir_all(directory) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot remove {}", directory.display())),
    }
}

pub fn clean(args: &CleanArgs, cargo: &CargoArgs) -> Result<ExitCode> {
    let workspace = Workspace::load(cargo, false)?;
    if workspace.cover_dir.exists() {
        let _lock = workspace.lock()?;
        // Artifacts are never stale, and `show-env` still needs its wrappers, so the usual
        // `clean --workspace` before a run has only the data to remove.
        let dirs = DataDirs::of(&workspace);
        match args.data_only || cargo.has("--workspace") {
            true => [dirs.current, dirs.previous, dirs.from_build, dirs.per_test]
                .iter()
                .try_for_each(|directory| remove(directory))?,
            false => remove(&workspace.cover_dir)?,
        }
    }
    Ok(ExitCode::SUCCESS)
}
