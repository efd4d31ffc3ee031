//! The user's workspace, as Cargo describes it.

use crate::cargo_args::CargoArgs;
use anyhow::{Context, Result};
use cargo_metadata::{DependencyKind, Metadata, Package};
use cover_report::Config;
use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

/// Set by `show-env` to the user's own target directory, since it changes `CARGO_TARGET_DIR`.
pub const PLAIN_DIR_VARIABLE: &str = "CARGO_COVER_PLAIN_TARGET_DIR";

/// Cargo has said what is wrong; its status becomes ours.
#[derive(Debug, thiserror::Error)]
#[error("{task}")]
pub struct CargoFailed {
    pub status: ExitStatus,
    pub task: &'static str,
}

/// The program with this name has said which of the arguments that we passed on is wrong.
#[derive(Debug, thiserror::Error)]
#[error("arguments that are not in `cargo cover --help` go to {0}, which refused them")]
pub struct Misuse(pub &'static str);

pub struct Workspace {
    pub metadata: Metadata,
    /// With links resolved.
    pub root: PathBuf,
    pub config: Config,
    /// The user's target directory.
    pub plain_dir: PathBuf,
    /// Where the plain build keeps its intermediate files.
    pub plain_build_dir: PathBuf,
    /// Holds everything of ours.
    pub cover_dir: PathBuf,
}

pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// The user's own settings for Cargo, from its files and variables.
pub fn cargo_config() -> Result<cargo_config2::Config> {
    cargo_config2::Config::load().context("cannot read Cargo's configuration")
}

impl Workspace {
    /// Dependencies are resolved only if `with_dependencies`, since that is slow.
    pub fn load(args: &CargoArgs, with_dependencies: bool) -> Result<Self> {
        let mut command = cargo();
        command
            .args(["metadata", "--format-version=1"])
            .stderr(Stdio::piped());
        command.args(args.only(&[
            "--manifest-path",
            "--config",
            "--locked",
            "--offline",
            "--frozen",
            "--color",
            "-Z",
        ]));
        match with_dependencies {
            true => {
                command.args(args.only(&["--features", "--all-features", "--no-default-features"]))
            }
            false => command.arg("--no-deps"),
        };
        let remapped = args
            .value("--workspace-remap")
            .filter(|_| !args.has("--manifest-path"));
        remapped
            .into_iter()
            .for_each(|directory| _ = command.current_dir(directory));
        let output = command
            .output()
            .context("cannot run Cargo; is Rust installed?")?;
        if !output.status.success() {
            eprint!("{}", String::from_utf8_lossy(&output.stderr));
            return Err(CargoFailed {
                status: output.status,
                task: "Cargo cannot read the workspace",
            }
            .into());
        }
        let metadata: Metadata =
            serde_json::from_slice(&output.stdout).context("cannot understand `cargo metadata`")?;
        let root = dunce::canonicalize(&metadata.workspace_root)?;
        let chosen = args
            .value("--target-dir")
            .map(PathBuf::from)
            .or(std::env::var_os(PLAIN_DIR_VARIABLE).map(Into::into));
        let plain_dir =
            std::path::absolute(chosen.unwrap_or(metadata.target_directory.clone().into()))?;
        let separate = metadata
            .build_directory
            .clone()
            .filter(|directory| *directory != metadata.target_directory);
        let plain_build_dir = separate.map_or(plain_dir.clone(), Into::into);
        let cover_dir = plain_dir.join("cover");
        Ok(Self {
            config: Config::load(&root)?,
            metadata,
            root,
            plain_dir,
            plain_build_dir,
            cover_dir,
        })
    }

    /// Waits until no other run uses the instrumented build or its data.
    pub fn lock(&self) -> Result<File> {
        let path = self.cover_dir.join(".lock");
        let is_new = !self.plain_dir.exists();
        let file = fs::create_dir_all(&self.cover_dir).and_then(|()| File::create(&path));
        let file = file.with_context(|| format!("cannot create {}", path.display()))?;
        if is_new {
            // Cargo marks its directory for backup tools only if it is the one to create it.
            fs::write(
                self.plain_dir.join("CACHEDIR.TAG"),
                "Signature: 8a477f597d28d172789f06886806bc55\n",
            )?;
        }
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            eprintln!(
                "    Blocking waiting for another `cargo cover` in {}",
                self.root.display()
            );
            file.lock()
                .with_context(|| format!("cannot lock {}", path.display()))?;
        }
        Ok(file)
    }

    pub fn members(&self) -> Vec<&Package> {
        self.metadata.workspace_packages()
    }

    /// The members that Cargo's arguments select.
    pub fn selected(&self, args: &CargoArgs) -> Vec<&Package> {
        let mut selected = if args.has("--workspace") || args.has("--all") {
            self.members()
        } else if args.has("--package") {
            self.members()
                .into_iter()
                .filter(|member| any_names(args.values("--package"), &member.name))
                .collect()
        } else {
            self.metadata.workspace_default_packages()
        };
        selected.retain(|member| !any_names(args.values("--exclude"), &member.name));
        selected
    }

    /// Whether a dev-dependency of `package` depends on it in turn.
    pub fn links_itself(&self, package: &Package) -> bool {
        let local = |of: &Package, kind| -> Vec<_> {
            let paths = of
                .dependencies
                .iter()
                .filter(|it| it.kind == kind)
                .filter_map(|it| it.path.as_ref());
            paths
                .filter_map(|path| {
                    self.metadata
                        .packages
                        .iter()
                        .find(|it| it.manifest_path.parent() == Some(path))
                })
                .collect()
        };
        let (mut pending, mut seen) = (
            local(package, DependencyKind::Development),
            std::collections::HashSet::new(),
        );
        while let Some(next) = pending.pop() {
            if seen.insert(&next.id) {
                pending.extend(local(next, DependencyKind::Normal));
            }
        }
        seen.contains(&package.id)
    }

    /// The root of the git repository around the workspace, or else the workspace's own.
    pub fn repository(&self) -> &Path {
        self.root
            .ancestors()
            .find(|directory| directory.join(".git").exists())
            .unwrap_or(&self.root)
    }

    /// The commit that is checked out, with `-dirty` if tracked files differ from it.
    pub fn commit(&self) -> Option<String> {
        let mut git = Command::new("git");
        git.args([
            "--no-optional-locks",
            "status",
            "--porcelain=v2",
            "--branch",
            "--untracked-files=no",
            "--no-ahead-behind",
        ]);
        let output = git
            .current_dir(&self.root)
            .stderr(Stdio::null())
            .output()
            .ok()?;
        let status = String::from_utf8_lossy(&output.stdout);
        let commit = status
            .lines()
            .find_map(|line| line.strip_prefix("# branch.oid "))
            .filter(|&id| id != "(initial)")?;
        Some(format!(
            "{commit}{}",
            if status.lines().all(|line| line.starts_with('#')) {
                ""
            } else {
                "-dirty"
            }
        ))
    }
}

/// Whether any of Cargo's package specifications, which may be globs, names the package.
pub fn any_names(specs: impl IntoIterator<Item = impl AsRef<OsStr>>, package: &str) -> bool {
    specs.into_iter().any(|spec| {
        // The long forms are `url/name#version` and `url#name@version`.
        let spec = spec.as_ref().to_string_lossy();
        let last = spec
            .rsplit(['/', '#'])
            .find(|part| !part.starts_with(|first: char| first.is_ascii_digit()));
        let name = last
            .and_then(|last| last.split(['@', ':']).next())
            .unwrap_or_default();
        globset::Glob::new(name).is_ok_and(|glob| glob.compile_matcher().is_match(package))
    })
}
