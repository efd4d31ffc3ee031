//! `covdata unused`: what production never runs, and what it runs that no test covers.

use anyhow::{Context, Result, ensure};
use cargo_cover::input::InputArgs;
use cargo_cover::report::{Html, write_to};
use covdata::{Data, Note, ReadOptions};
use cover_report::gate::Evidence;
use cover_report::model::{Report, Watermarks};
use cover_report::unused::{self, Rare, Unused};
use cover_report::{Config, Scope, Sources};
use regex::Regex;
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  covdata unused -i fleet --where env=prod --since 30d
  covdata unused -i fleet.tar.zst --revision v2.3.0 --json
  covdata unused -i fleet --tests test-data --html --output-dir unused";

/// List the functions that no selected run entered, largest first
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("pages").multiple(true))]
pub struct Args {
    /// Also list what these runs ran and the tests, whose data is in DIR, did not
    #[arg(long, value_name = "DIR", value_delimiter = ',')]
    tests: Vec<PathBuf>,
    /// The workspace or repository that was measured; nothing outside it is read
    #[arg(long, value_name = "DIR", default_value = ".")]
    source_root: PathBuf,
    /// Answer for the sources of this git commit instead of those on disk
    #[arg(long, value_name = "COMMIT")]
    revision: Option<String>,
    /// Leave out the files whose absolute or repository-relative path matches
    #[arg(long, value_name = "PATTERN")]
    ignore_filename_regex: Vec<Regex>,
    /// Give the answer as text, which is the default
    #[arg(long, conflicts_with = "json")]
    text: bool,
    /// Give the answer as JSON
    #[arg(long)]
    json: bool,
    /// Write the text or JSON to PATH instead of stdout
    #[arg(long, value_name = "PATH")]
    output_path: Option<PathBuf>,
    /// Also write a browsable report, with the sources, to `html` in the output directory
    #[arg(long, group = "pages")]
    html: bool,
    /// Write that report and open it in a browser
    #[arg(long, group = "pages")]
    open: bool,
    /// Where --html writes
    #[arg(long, value_name = "DIR", default_value = "unused", requires = "pages")]
    output_dir: PathBuf,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> Result<()> {
    let options = args.input.select.read_options();
    let data = Data::read(&args.input.inputs, &options)?;
    ensure!(
        data.runs.count > 0,
        "no run is selected, so nothing can be called unused\nhelp: `covdata runs` lists the runs \
         in the inputs, with their labels and times"
    );
    let mut sources = Sources::new(&args.source_root, &[])?;
    let workspace = sources.workspace_of(&data);
    let config = Config::load(&args.source_root.join(sources.workspace_dir(&workspace)))?;
    if let Some(revision) = &args.revision {
        sources = sources.at_revision(revision)?;
    }
    let scope = Scope::new(&config, &args.ignore_filename_regex)?;
    let rare = Rare::new(&config.rare).context("`rare` in Cargo.toml is not valid")?;

    let production = Report::build(&data, &sources, &scope)?;
    ensure!(
        production.totals.lines.total > 0,
        "the data has no coverable line, or the filters leave none"
    );
    let mut notes = cautions(&data, &production, "the runs");
    let mut tests = None;
    if !args.tests.is_empty() {
        // The selection is of production's runs; a label or period would leave out every test.
        let options = ReadOptions {
            failure_mode: options.failure_mode,
            ..ReadOptions::default()
        };
        let data = Data::read(&args.tests, &options).context("cannot read --tests")?;
        ensure!(
            data.runs.count > 0,
            "--tests holds no run; give it the data of `cargo cover`"
        );
        let report = tests.insert(Report::build(&data, &sources, &scope)?);
        notes.extend(cautions(&data, report, "the tests"));
    }
    let reports = Vec::from_iter([&production].into_iter().chain(&tests));
    let unmatched = rare.unmatched(&reports).into_iter();
    notes.extend(
        unmatched
            .map(|pattern| format!("the config's rare pattern `{pattern}` matches no function")),
    );
    let unused = Unused {
        notes,
        ..Unused::find(&production, &data.runs, tests.as_ref(), &rare)
    };

    let format = if args.json {
        unused::write_json
    } else {
        unused::write_text
    };
    let write = |out: &mut dyn Write| format(&unused, out);
    match &args.output_path {
        Some(path) => covdata::write_atomically(path, write)?,
        None => write_to(io::stdout().lock(), write)?,
    }
    if args.html || args.open {
        let page = Html {
            root: &args.source_root,
            output_dir: &args.output_dir,
            watermarks: Watermarks::default(),
            open: args.open,
        };
        page.write(&production, &data, Some(&unused))?;
    }
    Ok(())
}

/// What could make the answer wrong, for the data of `whose`.
fn cautions(data: &Data, report: &Report, whose: &str) -> Vec<String> {
    let doubts = Evidence::of(data, false).doubts(report);
    let doubts = doubts
        .iter()
        .map(|doubt| format!("{} ({})", doubt.message, doubt.places.join("; ")));
    let notes = data
        .notes
        .iter()
        .filter(|note| !matches!(note, Note::Skipped(_)))
        .map(ToString::to_string)
        .chain(doubts);
    notes.map(|note| format!("{whose}: {note}")).collect()
}
