//! `cargo cover affected`: the tests that a change can affect, by the last `--per-test` run.
//!
//! The working tree is compared both with the revision that the user names and with the tree that
//! the run was recorded on. So data from another revision makes the selection larger, never smaller.

mod changes;
mod crates;
mod graph;
mod listing;
mod outline;
mod reach;
mod record;
mod rules;
mod selection;
mod tokens;

pub use changes::Tree;
pub use record::{Record, Setup, keep};

use crate::build::Build;
use crate::cargo_args::CargoArgs;
use crate::cli::{BuildArgs, MeasureArgs};
use crate::data::DataDirs;
use crate::measure::{self, Runner};
use crate::per_test::WHOLE_BINARY;
use crate::units::Unit;
use crate::workspace::Workspace;
use anyhow::Result;
use cargo_cover::report::{ReportArgs, write_to};
use clap::Args;
use covdata::{Test, TestKind};
use cover_report::git;
use record::Recorded;
use selection::Selection;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;

pub const EXAMPLES: &str = "\
Any other argument goes to Cargo, or to nextest if that recorded the data.

Examples:
  cargo cover --per-test                       once, on main
  cargo cover affected --since main            a test a line; the reasons go to stderr
  cargo cover affected --since main --run --fail-under-lines 80
  cargo nextest run --no-tests=pass -E \"$(cargo cover affected --since main --format nextest)\"";

#[derive(Args)]
#[command(mut_args(needs_run))]
pub struct AffectedArgs {
    /// Compare the working tree with its merge base with this revision
    #[arg(long, value_name = "REV")]
    since: String,
    /// How to print the tests
    #[arg(long, value_enum, default_value = "list", conflicts_with = "run")]
    format: Format,
    /// Run them and report; the other tests keep their earlier coverage
    #[arg(long)]
    run: bool,
    /// Directories that --per-test runs wrote [default: the last run that passed]
    #[arg(short, long = "input", value_name = "DIR,...", value_delimiter = ',')]
    inputs: Vec<PathBuf>,
    /// Report and succeed even if some tests fail
    #[arg(long, requires = "run")]
    ignore_run_fail: bool,
    #[command(flatten)]
    pub build: BuildArgs,
    #[command(flatten)]
    pub report: ReportArgs,
}

/// A gate must not seem to pass when there was no report for it to judge.
fn needs_run(flag: clap::Arg) -> clap::Arg {
    static REPORT: LazyLock<clap::Command> =
        LazyLock::new(|| ReportArgs::augment_args(clap::Command::new("report")));
    let is_of_report = REPORT
        .get_arguments()
        .any(|own| own.get_id() == flag.get_id());
    if is_of_report {
        flag.requires("run")
    } else {
        flag
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Package, binary, kind and name, separated by tabs
    List,
    /// A filterset for `cargo nextest run -E`
    Nextest,
}

/// What `measure` is to run only a part of the tests for.
pub struct Request {
    recorded: Recorded,
    /// The commit to compare with.
    base: String,
    /// `None` to run the tests.
    format: Option<Format>,
}

pub fn affected(args: AffectedArgs, mut cargo: CargoArgs) -> Result<ExitCode> {
    let workspace = Workspace::load(&cargo, false)?;
    let base = git::merge_base(workspace.repository(), &args.since, "HEAD")?;
    let recorded = Recorded::read(if args.inputs.is_empty() {
        vec![DataDirs::of(&workspace).per_test]
    } else {
        args.inputs
    })?;
    cargo.is_nextest = recorded
        .data
        .suites
        .iter()
        .all(|suite| suite.selection.starts_with("nextest"));
    let runner = if cargo.is_nextest {
        Runner::Nextest
    } else {
        Runner::Test
    };
    let request = Request {
        recorded,
        base,
        format: (!args.run).then_some(args.format),
    };
    let args = MeasureArgs {
        per_test: true,
        no_report: false,
        no_clean: false,
        ignore_run_fail: args.ignore_run_fail,
        exclude_from_test: Vec::new(),
        exclude_from_report: Vec::new(),
        build: args.build,
        report: args.report,
        select: Default::default(),
    };
    measure::measure(runner, &args, cargo, Some(&request))
}

/// The tests to run, and the recorded run that stands in for the others.
pub struct Part {
    pub selection: Selection,
    /// Holds the other tests' runs until the data directory is ready, which may be an input.
    carried: tempfile::TempDir,
}

impl Request {
    /// Chooses the tests. Returns `None` if they were only to be printed.
    pub fn answer(
        &self,
        runner: Runner,
        build: &Build,
        units: &[Unit],
        cargo: &CargoArgs,
    ) -> Result<Option<Part>> {
        let selection = self.select(
            listing::list(runner, build, units, cargo)?,
            build,
            units,
            cargo,
        )?;
        eprintln!("{}", selection.explanation());
        let text = match self.format {
            None => return Part::new(selection, &self.recorded, build, units).map(Some),
            Some(Format::List) => selection.list(),
            Some(Format::Nextest) => {
                if selection
                    .chosen
                    .iter()
                    .any(|test| test.kind == TestKind::Doc)
                {
                    eprintln!(
                        "note: nextest cannot run the doctests among them; run `cargo test --doc` too, or use --run"
                    );
                }
                selection.filtersets().join(" | ") + "\n"
            }
        };
        write_to(std::io::stdout().lock(), |out| {
            out.write_all(text.as_bytes())
        })?;
        Ok(None)
    }

    fn select(
        &self,
        all: BTreeSet<Test>,
        build: &Build,
        units: &[Unit],
        cargo: &CargoArgs,
    ) -> Result<Selection> {
        let (workspace, recorded, mut selection) =
            (&build.workspace, &self.recorded, Selection::new(all));
        let setup = Setup::of(build, units, cargo)?;
        if let Some(difference) = recorded.setups.iter().find_map(|old| setup.difference(old)) {
            selection.choose_everything(&format!("the recorded run differs in {difference}"));
        }
        if recorded.data.suites.iter().any(|suite| !suite.passed) {
            selection.choose_everything("the recorded run failed");
        }
        let rules = rules::Rules {
            workspace,
            graph: graph::Graph::load(workspace)?,
            crates: crates::Crate::all(build, units)?,
            reach: reach::Reach::new(recorded, &workspace.root),
        };
        let unrecorded = recorded.tree.changes(workspace)?;
        rules.follow_doctests(&unrecorded, &mut selection);
        rules.apply(
            &Tree::changes_since_commit(workspace, &self.base)?,
            &mut selection,
        );
        if recorded.tree.commit != self.base {
            eprintln!(
                "note: the data is from commit {:.10}, so changes since then count too",
                recorded.tree.commit
            );
        }
        rules.apply(&unrecorded, &mut selection);
        rules.unseen_packages(units, &mut selection);
        selection.choose_more("new, or not in the recorded run", |test, selection| {
            !recorded.tests.contains(selection.earlier(test))
        });
        let not_portable = rules.reach.not_portable(&rules.crates);
        selection.choose_more(
            "their code is now measured differently",
            |test, selection| not_portable.contains(selection.earlier(test)),
        );
        // The run could not tell these apart, as with doctests before Rust 1.89.
        let lumps: Vec<_> = recorded
            .data
            .tests
            .tests
            .iter()
            .filter(|test| test.name == WHOLE_BINARY)
            .collect();
        selection.choose_more(
            "recorded together with the rest of their binary",
            |test, _| {
                test.name != WHOLE_BINARY
                    && lumps
                        .iter()
                        .any(|lump| (&lump.binary, lump.kind) == (&test.binary, test.kind))
            },
        );
        Ok(selection)
    }
}

impl Part {
    fn new(
        selection: Selection,
        recorded: &Recorded,
        build: &Build,
        units: &[Unit],
    ) -> Result<Self> {
        let part = Self {
            selection,
            carried: tempfile::tempdir_in(&build.workspace.cover_dir)?,
        };
        let skipped: HashMap<_, _> = part
            .skipped()
            .map(|test| (part.selection.earlier(test), test))
            .collect();
        if !skipped.is_empty() {
            let rename = |earlier: &Test| skipped.get(earlier).map(|&test| test.clone());
            covdata::carry_tests(
                &recorded.inputs,
                &Unit::blobs(units),
                part.carried.path(),
                rename,
            )?;
        }
        Ok(part)
    }

    /// The tests that need not run.
    pub fn skipped(&self) -> impl Iterator<Item = &Test> {
        self.selection.all.difference(&self.selection.chosen)
    }

    /// Adds the earlier coverage of the skipped tests to a data directory.
    pub fn carry_into(&self, directory: &Path) -> Result<()> {
        for entry in std::fs::read_dir(self.carried.path())? {
            entry.and_then(|entry| {
                std::fs::rename(entry.path(), directory.join(entry.file_name()))
            })?;
        }
        Ok(())
    }
}
