//! `covdata report`: every format and gate, without Cargo, a compiler or the binaries.

use anyhow::Result;
use cargo_cover::input::InputArgs;
use cargo_cover::report::{self, Context, ReportArgs};
use cover_report::{Config, Sources};
use std::path::PathBuf;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  covdata report -i data                            a table, against the sources here
  covdata report -i shards --expect-shards 4 --fail-under-lines 80
  covdata report -i data --lcov --cobertura --html --output-dir coverage
  covdata report -i data --diff origin/main --fail-under-patch 90 --markdown
  covdata report -i fleet --where env=prod --revision v1.4.0";

/// Report on coverage data in any format, and apply gates
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The workspace or repository that was measured; nothing outside it is read
    #[arg(long, value_name = "DIR", default_value = ".")]
    source_root: PathBuf,
    /// Let gates pass on the data of tests that failed
    #[arg(long)]
    ignore_run_fail: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.report.validate().unwrap_or_else(|error| error.exit());
    let sources = Sources::new(&args.source_root, &[])?;
    let read_options = args.input.select.read_options();
    let data = args.report.read(&args.input.inputs, &read_options)?;
    // Only the data knows where in the repository its workspace is.
    let workspace = sources.workspace_of(&data);
    let context = Context {
        config: Config::load(&args.source_root.join(sources.workspace_dir(&workspace)))?,
        inputs: args.input.inputs,
        read_options,
        workspace_root: args.source_root,
        default_output_dir: "coverage".into(),
        ignore_run_fail: args.ignore_run_fail,
        ..Context::default()
    };
    report::run_on(&args.report, &context, data)
}
