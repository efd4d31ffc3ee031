//! The report flags and their execution, for both `cargo cover` and `covdata report`.

mod args;
mod compare;
mod format;
mod html;
mod output;
mod per_test;
pub(crate) mod progress;

pub use args::ReportArgs;
pub use html::Html;
pub use output::{follow_cargo_colour, write_to};

use anyhow::{Result, ensure};
use compare::Setting;
use covdata::{Data, ReadOptions};
use cover_report::gate::{Evidence, Failure};
use cover_report::model::Report;
use cover_report::per_test::TestIndex;
use cover_report::words::printable;
use cover_report::{Config, Scope, Sources};
use format::Contents;
use std::path::PathBuf;
use std::process::ExitCode;

/// What a command knows besides the report flags.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// The data.
    pub inputs: Vec<PathBuf>,
    /// Which of its runs to read.
    pub read_options: ReadOptions,
    /// The workspace, or the repository around it. Sources are read only from under it.
    pub workspace_root: PathBuf,
    /// Other directories that may be read: the repository root, and members outside it.
    pub extra_source_dirs: Vec<PathBuf>,
    /// Holds `html` when there is no `--output-dir`.
    pub default_output_dir: PathBuf,
    /// The previous run's data directory.
    pub previous: Option<PathBuf>,
    /// Cargo packages to leave out of the report, the patch and every comparison.
    pub omitted_packages: Vec<String>,
    /// The workspace's settings.
    pub config: Config,
    /// Whether gates may pass on the data of tests that failed.
    pub ignore_run_fail: bool,
}

/// Reads the data, writes the reports and applies the gates. The status is 1 if a gate failed.
pub fn run(args: &ReportArgs, context: &Context) -> Result<ExitCode> {
    run_on(
        args,
        context,
        args.read(&context.inputs, &context.read_options)?,
    )
}

/// As [`run`], for data that has been read.
pub fn run_on(args: &ReportArgs, context: &Context, data: Data) -> Result<ExitCode> {
    let inputs = || {
        Vec::from_iter(
            context
                .inputs
                .iter()
                .map(|input| input.display().to_string()),
        )
    };
    crate::input::warn(&data.notes);
    ensure!(
        !data.packages.is_empty(),
        "there is no coverage data in {}; run the tests or the program first",
        inputs().join(", ")
    );
    let mut sources = Sources::new(&context.workspace_root, &context.extra_source_dirs)?;
    if let Some(revision) = &args.scope.revision {
        sources = sources.at_revision(revision)?;
    }
    let scope = Scope::new(&context.config, &args.scope.ignore_filename_regex)?;
    let scope = scope.without_packages(&context.omitted_packages);
    let setting = Setting {
        args,
        context,
        sources: &sources,
        scope: &scope,
    };

    let mut report = progress::show(
        || "Reading the sources".into(),
        || Report::build(&data, &sources, &scope),
    )?;
    if args.shows_tests() {
        report.tests = TestIndex::new(&report, &data.tests);
    }
    let mut evidence = Evidence::of(&data, context.ignore_run_fail);
    output::refuse_stale(args, &report)?;
    report.patch = progress::show(
        || "Reading the diff".into(),
        || setting.patch(&data, &report),
    )?;
    if let Some(dir) = &args.scope.baseline {
        let (changes, doubts) = setting.baseline(dir, &report)?;
        (report.baseline, evidence.baseline_doubts) = (Some(changes), doubts);
    }
    let failures = args.gates(&context.config).check(&report, &evidence);

    let contents = Contents {
        report: &report,
        failures: &failures,
        detail: args.detail(),
    };
    output::write_files(args, context, &contents, &data)?;
    let wants_previous = report.baseline.is_none() && !args.exports_to_stdout();
    let since_last_run = wants_previous
        .then(|| setting.since_last_run(&report))
        .flatten();
    output::print(args, &contents, since_last_run.as_ref())?;

    let doubts = evidence
        .doubts(&report)
        .into_iter()
        .chain(evidence.baseline_doubts);
    doubts
        .filter(|doubt| !failures.contains(doubt))
        .for_each(|doubt| tell("warning", &doubt));
    failures
        .iter()
        .for_each(|failure| tell("error: gate failed", failure));
    let status = if failures.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    };
    // The process is about to end, and freeing millions of small vectors would only delay that.
    std::mem::forget((data, report));
    Ok(status)
}

fn tell(level: &str, failure: &Failure) {
    eprintln!("{level}: {}", printable(&failure.to_string()));
    for place in &failure.places {
        eprintln!("  {}", printable(place));
    }
}
