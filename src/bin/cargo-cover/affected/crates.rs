//! The members' crates as they are built now, and which files go into each.

use crate::build::Build;
use crate::per_test::Target;
use crate::units::Unit;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// One compilation of a member's target.
pub struct Crate {
    pub package: String,
    /// Present if it is a test binary.
    pub tests: Option<Target>,
    pub root: PathBuf,
    /// Whether it is a build script or a proc macro.
    pub runs_in_build: bool,
    /// Every file that the compiler read, with links resolved.
    pub inputs: BTreeSet<PathBuf>,
    /// What is measured of it.
    pub measured: Option<covdata::Package>,
    /// Those of the inputs that [`Self::measured`] describes as code.
    pub sources: BTreeSet<PathBuf>,
}

/// Resolves links, as git's names of files have none.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

impl Crate {
    pub fn all(build: &Build, units: &[Unit]) -> Result<Vec<Self>> {
        let (workspace, mut crates) = (&build.workspace, Vec::new());
        for (unit, package) in units
            .iter()
            .filter_map(|unit| Some((unit, unit.member(workspace)?)))
        {
            let target = &unit.artifact.target;
            let inputs = unit.inputs(build).with_context(|| {
                format!(
                    "cannot tell which files `{}` is built from; run `cargo cover clean`",
                    target.name
                )
            })?;
            let measured = unit
                .blob
                .as_deref()
                .map(covdata::Package::decode)
                .transpose()?;
            let files = measured
                .iter()
                .flat_map(|package| &package.rust)
                .flat_map(|info| &info.files);
            let tests = unit.test_target(workspace)?;
            crates.push(Self {
                package: package.name.to_string(),
                root: real(target.src_path.as_ref()),
                runs_in_build: tests.is_none()
                    && (target.is_custom_build() || target.is_proc_macro()),
                inputs: inputs.iter().map(|input| real(input)).collect(),
                sources: files
                    .map(|file| real(&workspace.root.join(&file.path)))
                    .collect(),
                tests,
                measured,
            });
        }
        Ok(crates)
    }

    /// The text of each of its Rust files.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        let files = self
            .inputs
            .iter()
            .filter(|input| input.extension().is_some_and(|extension| extension == "rs"));
        files.filter_map(|file| std::fs::read_to_string(file).ok())
    }
}
