//! The instrumented build: a target directory of its own, in which Cargo calls our wrapper.

use crate::cargo_args::CargoArgs;
use crate::cli::{BuildArgs, Mode};
use crate::workspace::{self, Workspace};
use crate::{seed, wrapper};
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{CrateType, Package};
use cover_instrument::wrapper::{
    Flavor, KEY_VARIABLE, MeasuredPackage, STAMP_VARIABLE, Settings, short_digest,
};
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

/// The oldest compiler that builds the runtime, which is in edition 2024.
const OLDEST_RUST: (u32, u32) = (1, 85);

/// What the binaries are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// To run here; they know where to write even if their environment is cleared.
    Test,
    /// To run anywhere; they carry the commit, and write only where they are told.
    Deploy,
}

pub struct Build {
    pub workspace: Workspace,
    pub settings: Settings,
    pub wrappers: wrapper::Wrappers,
    /// What Cargo's environment must hold.
    pub variables: Vec<(&'static str, OsString)>,
    /// Keeps other runs out for as long as this one lasts.
    _lock: std::fs::File,
}

impl Build {
    pub fn prepare(args: &BuildArgs, cargo: &CargoArgs, purpose: Purpose) -> Result<Self> {
        let user = workspace::cargo_config()?.build;
        let mut rustc = Command::new(user.rustc.as_deref().unwrap_or(Path::new("rustc")));
        // It runs while Cargo reads the manifests.
        let rustc = rustc
            .arg("-vV")
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot run rustc; is Rust installed?")?;
        let workspace = Workspace::load(cargo, !args.dep_coverage.is_empty());
        let compiler = String::from_utf8_lossy(&rustc.wait_with_output()?.stdout).into_owned();
        check_version(&compiler)?;
        let workspace = workspace?;
        let lock = workspace.lock()?;
        let measured = measured_packages(&workspace, &args.dep_coverage)?;
        let flavor = flavor(&workspace, args, purpose, compiler)?;
        // Cargo does not know that a dependency's artifacts differ by flavour.
        let build_dir = match args.dep_coverage.is_empty() {
            true => workspace.cover_dir.clone(),
            false => workspace.cover_dir.join(format!(
                "with-{}",
                short_digest(format!("{}{:?}", flavor.key(), args.dep_coverage))
            )),
        };
        let names = measured
            .iter()
            .map(|package| package.name.as_str())
            .collect();
        seed::seed(
            &workspace.plain_build_dir,
            &build_dir,
            cargo.profile_dir(),
            &names,
        );
        let describe = |package: &&Package| {
            let has_namesake = measured
                .iter()
                .any(|other| other.name == package.name && other.id != package.id);
            let path = if has_namesake {
                format!("{}@{}", package.name, package.version)
            } else {
                package.name.to_string()
            };
            (
                package.manifest_path.with_file_name("").into(),
                MeasuredPackage {
                    path,
                    links_itself: workspace.links_itself(package),
                    examples: (package.targets.iter())
                        .filter(|target| target.is_example())
                        .map(|it| (it.name.replace('-', "_"), it.src_path.clone().into()))
                        .collect(),
                },
            )
        };
        let settings = Settings {
            generated_dirs: vec![dunce::canonicalize(&workspace.cover_dir)?],
            packages: measured.iter().map(describe).collect(),
            wrapper: user.rustc_wrapper.filter(|program| is_foreign(program)),
            workspace_wrapper: user
                .rustc_workspace_wrapper
                .filter(|program| is_foreign(program)),
            rustdoc: (user.rustdoc.filter(|program| is_foreign(program)))
                .unwrap_or("rustdoc".into()),
            flavor,
            build_dir,
        };
        let mut variables = vec![(KEY_VARIABLE, settings.flavor.key().into())];
        let stamp = match purpose {
            Purpose::Deploy => workspace.commit(),
            Purpose::Test => (args.include_build_script || args.include_proc_macros)
                .then(|| fastrand::u64(..).to_string()),
        };
        variables.extend(stamp.map(|stamp| (STAMP_VARIABLE, stamp.into())));
        Ok(Self {
            wrappers: wrapper::install(&settings)?,
            workspace,
            settings,
            variables,
            _lock: lock,
        })
    }

    /// A Cargo command, such as `test`, that works in this build.
    ///
    /// The directory and wrappers are arguments rather than variables, which a Cargo run nested in
    /// a build script would inherit, and then wait for ever for this directory's lock.
    pub fn cargo(&self, subcommand: &[&str]) -> Command {
        let mut cargo = workspace::cargo();
        cargo
            .args(subcommand)
            .arg("--target-dir")
            .arg(&self.settings.build_dir)
            .envs(self.variables.iter().cloned());
        let has_build_dir = self.workspace.plain_build_dir != self.workspace.plain_dir;
        // This is known once the crates are compiled, which is before any doctest runs.
        let needs_rustdoc = !self.settings.runtime_search().is_empty();
        let keys = [
            Some(("rustc-wrapper", &self.wrappers.outer)),
            Some(("rustc-workspace-wrapper", &self.wrappers.workspace)),
            needs_rustdoc.then_some(("rustdoc", &self.wrappers.rustdoc)),
            has_build_dir.then_some(("build-dir", &self.settings.build_dir)),
        ];
        for (key, path) in keys.into_iter().flatten() {
            // A JSON string is a TOML string too.
            cargo.arg("--config").arg(format!(
                "build.{key}={}",
                serde_json::json!(path.to_string_lossy())
            ));
        }
        // These would outrank the arguments.
        cargo
            .env_remove("RUSTC_WRAPPER")
            .env_remove("RUSTC_WORKSPACE_WRAPPER");
        if needs_rustdoc {
            cargo.env_remove("RUSTDOC");
        }
        cargo
    }

    pub fn mode(&self) -> covdata::Mode {
        if self.settings.flavor.count {
            covdata::Mode::Count
        } else {
            covdata::Mode::Set
        }
    }
}

fn is_foreign(program: &Path) -> bool {
    !program.as_os_str().is_empty() && !wrapper::is_ours(program)
}

fn check_version(compiler: &str) -> Result<()> {
    let release = compiler
        .lines()
        .find_map(|line| line.strip_prefix("release: "))
        .context("`rustc -vV` gave no version")?;
    let mut numbers = release.split('.').map(|number| number.parse().unwrap_or(0));
    let (major, minor) = OLDEST_RUST;
    ensure!(
        (numbers.next(), numbers.next()) >= (Some(major), Some(minor)),
        "this workspace uses Rust {release}, and cargo-cover needs {major}.{minor} or later; \
         measure with a newer toolchain, as in `cargo +stable cover`"
    );
    Ok(())
}

fn measured_packages<'a>(
    workspace: &'a Workspace,
    dependencies: &[String],
) -> Result<Vec<&'a Package>> {
    let mut measured = workspace.members();
    for name in dependencies {
        let named: Vec<_> = workspace
            .metadata
            .packages
            .iter()
            .filter(|package| workspace::any_names([name], &package.name))
            .collect();
        if named.is_empty() {
            bail!(
                "--dep-coverage: the workspace has no dependency `{name}`; `cargo tree` lists them"
            );
        }
        measured.extend(
            named
                .into_iter()
                .filter(|package| !workspace.metadata.workspace_members.contains(&package.id)),
        );
    }
    Ok(measured)
}

fn flavor(
    workspace: &Workspace,
    args: &BuildArgs,
    purpose: Purpose,
    compiler: String,
) -> Result<Flavor> {
    let config = &workspace.config;
    let is_test = purpose == Purpose::Test;
    let below_repository = workspace
        .root
        .strip_prefix(workspace.repository())?
        .iter()
        .map(|part| part.to_string_lossy());
    let mut targets = workspace
        .members()
        .into_iter()
        .flat_map(|member| &member.targets);
    Ok(Flavor {
        tool: wrapper::tool_identity()?,
        compiler,
        count: args.mode.map_or(
            config.mode.is_some_and(|mode| mode != covdata::Mode::Set),
            |mode| mode == Mode::Count,
        ),
        mcdc: args.mcdc || config.mcdc == Some(true),
        strict: args.strict || config.strict == Some(true),
        cfg_coverage: args.cfg_coverage
            || is_test && !args.no_cfg_coverage && config.cfg_coverage != Some(false),
        all_files: args.no_default_ignore_filename_regex,
        build_scripts: args.include_build_script,
        proc_macros: args.include_proc_macros,
        private_runtimes: targets.any(|target| target.crate_types.contains(&CrateType::DyLib)),
        fallback_dir: is_test.then(|| crate::data::DataDirs::of(workspace).current),
        workspace_root: workspace.root.clone(),
        workspace_in_repository: below_repository.collect::<Vec<_>>().join("/"),
    })
}
