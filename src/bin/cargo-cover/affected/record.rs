//! What a `--per-test` run leaves for `affected`, beside its coverage data.

use super::changes::Tree;
use crate::build::Build;
use crate::cargo_args::CargoArgs;
use crate::data::{self, DataDirs};
use crate::units::Unit;
use anyhow::{Context, Result, bail, ensure};
use covdata::{Data, ReadOptions, Test};
use cover_instrument::wrapper::short_digest;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const HOW_TO_RECORD: &str = "run `cargo cover --per-test` or `cargo cover nextest --per-test` where the tests pass, best on the revision to compare with";

/// The file `per-test.<suite>.json`.
#[derive(Serialize, Deserialize)]
pub struct Record {
    /// `None` outside a git repository.
    pub tree: Option<Tree>,
    pub setup: Setup,
    /// Tests that passed, as [`Test::to_arg`] has them. The data lack those that reach no code.
    pub passed: Vec<String>,
}

/// What decides a test's behaviour besides the files.
#[derive(Default, Serialize, Deserialize)]
pub struct Setup {
    /// Digests by what they are of, in words.
    settings: BTreeMap<String, String>,
    /// For each crate, dependencies included, digests of the features and profile of its builds.
    crates: BTreeMap<String, BTreeSet<String>>,
}

impl Setup {
    pub fn of(build: &Build, units: &[Unit], cargo: &CargoArgs) -> Result<Self> {
        let (flavor, config) = (&build.settings.flavor, crate::workspace::cargo_config()?);
        let triples = config.build_target_for_config(
            cargo
                .values("--target")
                .filter_map(|triple| triple.to_str())
                .collect::<Vec<_>>(),
        )?;
        let flags: Result<Vec<_>, _> = triples
            .iter()
            .map(|triple| {
                Ok::<_, cargo_config2::Error>(config.rustflags(triple)?.map(|flags| flags.flags))
            })
            .collect();
        let settings = [
            ("compiler", flavor.compiler.clone()),
            (
                "target",
                triples.iter().map(|triple| triple.triple()).collect(),
            ),
            ("RUSTFLAGS", format!("{:?}", flags?)),
            (
                "--config",
                format!("{:?}", cargo.values("--config").collect::<Vec<_>>()),
            ),
            (
                "coverage flags",
                format!(
                    "{:?}",
                    [
                        flavor.count,
                        flavor.mcdc,
                        flavor.cfg_coverage,
                        flavor.all_files,
                        flavor.build_scripts,
                        flavor.proc_macros
                    ]
                ),
            ),
        ];
        let mut setup = Self {
            settings: settings
                .iter()
                .map(|(name, value)| ((*name).to_owned(), short_digest(value)))
                .collect(),
            ..Self::default()
        };
        for artifact in units.iter().map(|unit| &unit.artifact) {
            let profile = &artifact.profile;
            let digest = short_digest(format!(
                "{:?}",
                (
                    &artifact.features,
                    &profile.opt_level,
                    profile.debug_assertions,
                    profile.overflow_checks
                )
            ));
            setup
                .crates
                .entry(format!(
                    "`{}` ({})",
                    artifact.target.name, artifact.target.kind[0]
                ))
                .or_default()
                .insert(digest);
        }
        Ok(setup)
    }

    /// What makes this build unlike `old`, in words.
    pub fn difference(&self, old: &Self) -> Option<String> {
        let setting = self
            .settings
            .iter()
            .find(|(name, digest)| old.settings.get(*name) != Some(digest));
        let krate = self.crates.iter().find(|(name, builds)| {
            old.crates
                .get(*name)
                .is_some_and(|old| !builds.is_subset(old))
        });
        setting
            .map(|(name, _)| format!("the {name}"))
            .or(krate.map(|(name, _)| format!("the features or profile of {name}")))
    }
}

impl Record {
    fn path(directory: &Path, suite: &str) -> PathBuf {
        directory.join(format!("per-test.{suite}.json"))
    }

    pub fn write(&self, directory: &Path, suite: &str) -> Result<()> {
        let text = serde_json::to_vec(self)?;
        Ok(covdata::write_atomically(
            &Self::path(directory, suite),
            |file| file.write_all(&text),
        )?)
    }
}

/// Keeps the current data for `affected`, out of the way of later runs.
pub fn keep(dirs: &DataDirs) -> Result<()> {
    let (staging, context) = (dirs.per_test.with_extension("new"), || {
        format!("cannot write {}", dirs.per_test.display())
    });
    data::remove(&staging)?;
    fs::create_dir(&staging).with_context(context)?;
    for entry in fs::read_dir(&dirs.current)
        .with_context(context)?
        .flatten()
        .filter(|entry| entry.path().is_file())
    {
        fs::copy(entry.path(), staging.join(entry.file_name())).with_context(context)?;
    }
    data::remove(&dirs.per_test)?;
    fs::rename(&staging, &dirs.per_test).with_context(context)
}

/// An earlier run, which may have had several shards.
pub struct Recorded {
    pub inputs: Vec<PathBuf>,
    pub data: Data,
    /// What ran without being credited to a test.
    pub uncredited: Data,
    pub tree: Tree,
    pub setups: Vec<Setup>,
    /// Every test that ran.
    pub tests: BTreeSet<Test>,
}

impl Recorded {
    pub fn read(inputs: Vec<PathBuf>) -> Result<Self> {
        if let Some(missing) = inputs.iter().find(|input| !input.is_dir()) {
            bail!(
                "there is no per-test data in {}; {HOW_TO_RECORD}",
                missing.display()
            );
        }
        let place = inputs
            .iter()
            .map(|input| input.display().to_string())
            .collect::<Vec<_>>()
            .join(", ");
        let data = Data::read(&inputs, &ReadOptions::default())?;
        let (mut tests, mut trees, mut setups) = (
            BTreeSet::from_iter(data.tests.tests.clone()),
            Vec::new(),
            Vec::new(),
        );
        let lacks_record =
            || format!("{place} holds data that `--per-test` did not write there; {HOW_TO_RECORD}");
        for suite in &data.suites {
            let path = inputs
                .iter()
                .map(|input| Record::path(input, &suite.id))
                .find(|path| path.exists())
                .with_context(lacks_record)?;
            let context = || format!("cannot read {}; {HOW_TO_RECORD}", path.display());
            let record: Record = serde_json::from_slice(&fs::read(&path).with_context(context)?)
                .with_context(context)?;
            tests.extend(record.passed.iter().filter_map(|test| Test::from_arg(test)));
            trees.push(record.tree.with_context(|| {
                format!(
                    "{place} was not recorded in a git repository with a commit; {HOW_TO_RECORD}"
                )
            })?);
            setups.push(record.setup);
        }
        let tree = trees.pop().with_context(lacks_record)?;
        ensure!(
            trees.iter().all(|other| *other == tree),
            "{place} holds runs of different sources; {HOW_TO_RECORD}"
        );
        let uncredited = Data::read(
            &inputs,
            &ReadOptions {
                without_tests: true,
                ..ReadOptions::default()
            },
        )?;
        Ok(Self {
            inputs,
            data,
            uncredited,
            tree,
            setups,
            tests,
        })
    }
}
