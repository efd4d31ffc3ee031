//! Has Cargo compile, and learns from its messages which crates are in the build.

use crate::build::Build;
use crate::per_test::Target;
use crate::workspace::{CargoFailed, Misuse, Workspace};
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, CompilerMessage, Message, Package};
use cover_instrument::wrapper::{PlainMacros, blob_of, inputs_of};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

/// One compilation of a crate.
pub struct Unit {
    pub artifact: Artifact,
    /// Present if it is measured.
    pub blob: Option<Vec<u8>>,
}

impl Unit {
    pub fn blobs(units: &[Self]) -> Vec<Vec<u8>> {
        units.iter().filter_map(|unit| unit.blob.clone()).collect()
    }

    /// Asks for something that the wrapper noted when it compiled this.
    fn look_up<T>(
        &self,
        build: &Build,
        find: fn(&Path, &str, &[PathBuf]) -> Option<T>,
    ) -> Option<T> {
        let files: Vec<PathBuf> = self.artifact.filenames.iter().map(Into::into).collect();
        find(
            &build.settings.build_dir,
            &self.artifact.target.name.replace('-', "_"),
            &files,
        )
    }

    /// The files that the compiler read, if it is a member's.
    pub fn inputs(&self, build: &Build) -> Option<Vec<PathBuf>> {
        self.look_up(build, inputs_of)
    }

    pub fn member<'a>(&self, workspace: &'a Workspace) -> Option<&'a Package> {
        workspace
            .members()
            .into_iter()
            .find(|member| member.id == self.artifact.package_id)
    }

    pub fn test_target(&self, workspace: &Workspace) -> Result<Option<Target>> {
        self.member(workspace)
            .map_or(Ok(None), |member| Target::of(&self.artifact, member))
    }
}

/// What one run of Cargo gave.
struct Attempt {
    status: ExitStatus,
    units: Vec<Unit>,
    errors: Vec<CompilerMessage>,
}

/// Runs a Cargo command that builds and prints JSON, and returns each crate that it needs,
/// compiled now or earlier.
///
/// Warnings are held back unless `show_warnings`, since the next command replays them.
pub fn compile(build: &Build, cargo: &mut Command, show_warnings: bool) -> Result<Vec<Unit>> {
    let original = PlainMacros::open(&build.settings)?;
    let mut plain = original.clone();
    loop {
        let attempt = Attempt::run(build, cargo, show_warnings)?;
        if attempt.status.success() {
            return Ok(attempt.units);
        }
        // Cargo's own status for anything else is 101, but it passes on rustdoc's.
        let is_misuse = attempt.status.code() == Some(1) && attempt.units.is_empty();
        ensure!(!is_misuse, Misuse("Cargo"));
        if !build.settings.flavor.strict && attempt.blame_macros(build, &mut plain)? {
            eprintln!(
                "note: building again without probes in the macros that these errors point at"
            );
            plain.save()?;
            continue;
        }
        // The errors are the user's, so the macros get their probes back.
        if plain != original {
            original.save()?;
        }
        bail!(CargoFailed {
            status: attempt.status,
            task: "the build failed; the last run's data is kept"
        });
    }
}

impl Attempt {
    fn run(build: &Build, cargo: &mut Command, show_warnings: bool) -> Result<Self> {
        let cargo = cargo.stdin(Stdio::null()).stdout(Stdio::piped());
        let mut child = cargo.spawn().context("cannot run Cargo")?;
        let output = BufReader::new(child.stdout.take().context("Cargo has no output")?);
        let (mut units, mut errors, mut unshown) = (Vec::new(), Vec::new(), String::new());
        for message in Message::parse_stream(output) {
            match message? {
                Message::CompilerArtifact(artifact) => {
                    let directory = artifact.manifest_path.with_file_name("");
                    let mut unit = Unit {
                        artifact,
                        blob: None,
                    };
                    if build
                        .settings
                        .packages
                        .contains_key(directory.as_std_path())
                    {
                        unit.blob = unit.look_up(build, blob_of);
                    }
                    units.push(unit);
                }
                Message::CompilerMessage(message) => {
                    let level = message.message.level;
                    unshown += message.message.rendered.as_deref().unwrap_or_default();
                    if show_warnings || level != DiagnosticLevel::Warning {
                        anstream::eprint!("{}", std::mem::take(&mut unshown));
                    }
                    errors.extend((level == DiagnosticLevel::Error).then_some(message));
                }
                _ => {}
            }
        }
        Ok(Self {
            status: child.wait()?,
            units,
            errors,
        })
    }

    /// Adds to `plain` the macros of other crates that the errors point at, and says if any is new.
    fn blame_macros(&self, build: &Build, plain: &mut PlainMacros) -> Result<bool> {
        let before = plain.clone();
        for error in &self.errors {
            let json = serde_json::to_vec(&error.message)?;
            let others = self
                .units
                .iter()
                .filter(|unit| unit.artifact.target != error.target);
            for blob in others.filter_map(|unit| unit.blob.as_ref()) {
                plain.blame(&json, blob, &build.workspace.root);
            }
        }
        Ok(*plain != before)
    }
}
