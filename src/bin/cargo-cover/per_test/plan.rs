//! What `cargo cover` tells the copies of itself that Cargo starts, and what they answer.

use super::Target;
use crate::build::Build;
use crate::cargo_args::CargoArgs;
use crate::units::Unit;
use crate::wrapper;
use anyhow::{Context, Result, ensure};
use covdata::Test;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Our name as the target runner.
pub const RUNNER: &str = "cargo-cover-runner";
/// Our name as rustdoc.
pub const RUSTDOC: &str = "cargo-cover-rustdoc";
const PLAN: &str = "plan.json";
const NOTED: &str = "tests.txt";

/// What to do with the tests that Cargo's arguments choose.
#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Note them, and run none.
    List,
    RunAll,
    /// Run these, each as [`Test::to_arg`] has it.
    Run(BTreeSet<String>),
}

impl Task {
    pub fn includes(&self, test: &Test) -> bool {
        !matches!(self, Self::Run(tests) if !tests.contains(&test.to_arg()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub task: Task,
    /// Holds the plan, our links and scratch files.
    pub(super) directory: PathBuf,
    pub(super) rustdoc: PathBuf,
    targets: Vec<Target>,
    /// The user's runner for each target triple, which may be empty. The host's is the last.
    runners: Vec<(String, Vec<OsString>)>,
    /// What the variables that we set were before, so that a test's own Cargo does not call us.
    variables: BTreeMap<String, Option<OsString>>,
}

impl Plan {
    /// Makes `cargo test` carry out `task`.
    pub fn install(
        task: Task,
        build: &Build,
        units: &[Unit],
        args: &CargoArgs,
        cargo: &mut Command,
    ) -> Result<Self> {
        let sets_runner = args
            .values("--config")
            .filter_map(|value| value.to_str()?.split_once('='))
            .any(|(key, _)| key.trim_end().ends_with(".runner"));
        ensure!(
            !sets_runner,
            "--per-test cannot use a runner from --config; set it in .cargo/config.toml or CARGO_TARGET_<TRIPLE>_RUNNER"
        );
        let directory = build.workspace.cover_dir.join("runner");
        crate::data::remove(&directory)?;
        fs::create_dir_all(&directory)
            .with_context(|| format!("cannot create {}", directory.display()))?;
        let (runner, rustdoc) = (
            wrapper::link(&directory, RUNNER)?,
            wrapper::link(&directory, RUSTDOC)?,
        );
        let config = crate::workspace::cargo_config()?;
        let mut plan = Self {
            task,
            directory,
            rustdoc: build.wrappers.rustdoc.clone(),
            targets: Vec::new(),
            runners: Vec::new(),
            variables: [("RUSTDOC".to_owned(), std::env::var_os("RUSTDOC"))].into(),
        };
        cargo.env("RUSTDOC", rustdoc);
        for unit in units {
            plan.targets.extend(unit.test_target(&build.workspace)?);
        }
        let chosen: Vec<_> = args
            .values("--target")
            .filter_map(|triple| triple.to_str())
            .collect();
        let mut triples = config.build_target_for_config(chosen)?;
        // The tests of proc macros run on the host.
        let host = config.host_triple()?;
        triples.retain(|triple| triple.triple() != host);
        triples.push(cargo_config2::TargetTripleRef::from(host).into_owned());
        for triple in &triples {
            let theirs = config
                .runner(triple)?
                .into_iter()
                .flat_map(|runner| [runner.path.into()].into_iter().chain(runner.args));
            plan.runners
                .push((triple.triple().to_owned(), theirs.collect()));
            plan.set_runner(triple.triple(), &runner, cargo)?;
        }
        let text = serde_json::to_vec(&plan)?;
        covdata::write_atomically(&plan.directory.join(PLAN), |file| file.write_all(&text))?;
        Ok(plan)
    }

    /// The variable outranks the user's files, whereas `--config` must merge with them. But Cargo
    /// splits the variable at white space.
    fn set_runner(&mut self, triple: &str, runner: &Path, cargo: &mut Command) -> Result<()> {
        let variable = format!(
            "CARGO_TARGET_{}_RUNNER",
            triple.to_uppercase().replace(['-', '.'], "_")
        );
        let is_one_word = |path: &PathBuf| {
            path.to_str()
                .is_some_and(|text| !text.contains(char::is_whitespace))
        };
        let relative = pathdiff::diff_paths(runner, std::env::current_dir()?);
        match [runner.to_owned()]
            .into_iter()
            .chain(relative)
            .find(is_one_word)
        {
            Some(path) => cargo.env(&variable, path),
            None => cargo.env_remove(&variable).arg("--config").arg(format!(
                "target.{triple:?}.runner={}",
                serde_json::json!([runner])
            )),
        };
        self.variables
            .insert(variable.clone(), std::env::var_os(variable));
        Ok(())
    }

    /// Reads the plan beside the link that we were called by.
    pub(super) fn load(called_as: &Path) -> Result<Self> {
        let path = called_as.with_file_name(PLAN);
        let text = fs::read(&path)
            .with_context(|| format!("cannot read {}; run `cargo cover` again", path.display()))?;
        Ok(serde_json::from_slice(&text)?)
    }

    pub(super) fn target_of(&self, executable: &Path) -> Option<&Target> {
        self.targets
            .iter()
            .find(|target| target.executable == executable)
    }

    /// The command with which Cargo would have run a test binary.
    pub(super) fn command(&self, executable: &Path) -> Command {
        // What is built for a `--target` lies below a directory of that name.
        let mut parts = executable.iter().rev();
        let named = parts.find_map(|part| {
            self.runners
                .iter()
                .find(|(triple, _)| part == triple.as_str())
        });
        self.command_on(named.map(|(triple, _)| triple.as_str()), executable)
    }

    /// The same for a binary of a known target, or with none, of the host.
    pub(super) fn command_on(&self, triple: Option<&str>, executable: &Path) -> Command {
        let runner = self
            .runners
            .iter()
            .find(|(own, _)| Some(own.as_str()) == triple)
            .or(self.runners.last());
        let mut words = runner
            .into_iter()
            .flat_map(|(_, words)| words)
            .map(Path::new)
            .chain([executable]);
        let mut command = Command::new(words.next().unwrap_or(executable));
        command.args(words);
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    /// Notes tests that are listed or have run. The data know only those that ran measured code.
    pub(super) fn note<'a>(&self, tests: impl IntoIterator<Item = &'a Test>) -> Result<()> {
        let lines: String = tests.into_iter().map(|test| test.to_arg() + "\n").collect();
        let path = self.directory.join(NOTED);
        let file = fs::File::options().create(true).append(true).open(&path);
        file.and_then(|mut file| file.write_all(lines.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// The tests that were noted.
    pub fn noted(&self) -> Result<BTreeSet<Test>> {
        self.note([])?;
        Ok(fs::read_to_string(self.directory.join(NOTED))?
            .lines()
            .filter_map(Test::from_arg)
            .collect())
    }
}
