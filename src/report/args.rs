//! The flags that choose formats, scope and gates.

use super::format::Format;
use super::per_test::PerTestArgs;
use covdata::{Data, ReadOptions};
use cover_report::Config;
use cover_report::export::Detail;
use cover_report::gate::{Gates, Limits, Percent};
use cover_report::model::Watermarks;
use regex::Regex;
use std::path::PathBuf;

/// Every flag of a report, shared by `cargo cover` and `covdata report`.
#[derive(Clone, Debug, clap::Args)]
pub struct ReportArgs {
    #[command(flatten)]
    pub(super) formats: FormatArgs,
    #[command(flatten)]
    pub(super) output: OutputArgs,
    #[command(flatten)]
    pub(super) scope: ScopeArgs,
    #[command(flatten)]
    pub(super) per_test: PerTestArgs,
    #[command(flatten)]
    pub(super) limits: Limits,
    /// Fail unless the data of at least N `cargo cover` commands is present
    #[arg(long, value_name = "N")]
    pub(super) expect_shards: Option<usize>,
    /// Apply only the gates given as flags, not those in the config
    #[arg(long)]
    pub(super) no_config_gates: bool,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Formats (default: a summary table)")]
pub(super) struct FormatArgs {
    /// Write a browsable report to `html` in the output directory
    #[arg(long)]
    pub html: bool,
    /// Write the HTML report and open it in a browser
    #[arg(long)]
    pub open: bool,
    /// Print the source with counts and missed branches
    #[arg(long)]
    pub text: bool,
    /// Export an LCOV tracefile
    #[arg(long)]
    pub lcov: bool,
    /// Export Cobertura XML
    #[arg(long)]
    pub cobertura: bool,
    /// Export Codecov's JSON
    #[arg(long)]
    pub codecov: bool,
    /// Export JSON, which has the summary fields of llvm-cov's too
    #[arg(long)]
    pub json: bool,
    /// Export Go's text profile
    #[arg(long)]
    pub go_profile: bool,
    /// Export Markdown for a pull request or a job summary
    #[arg(long)]
    pub markdown: bool,
    /// Print GitHub Actions annotations for uncovered code
    #[arg(long)]
    pub github: bool,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Report")]
pub(super) struct OutputArgs {
    /// Write the one chosen format to PATH instead of stdout
    #[arg(long, value_name = "PATH")]
    pub output_path: Option<PathBuf>,
    /// Write each chosen format to its own file in DIR
    #[arg(long, value_name = "DIR")]
    pub output_dir: Option<PathBuf>,
    /// Give the table a row for each file, crate or function
    #[arg(long, value_name = "ROW", value_enum, default_value_t)]
    pub by: cover_report::terminal::Rows,
    /// List the lines that never ran, as ranges
    #[arg(long)]
    pub show_missing_lines: bool,
    /// List each missed piece of code with its source and what a test must do
    #[arg(long)]
    pub gaps: bool,
    /// List the code that was compiled but could not be measured, with the reason
    #[arg(long)]
    pub show_not_measured: bool,
    /// List the code that no build compiled, with its cfg
    #[arg(long)]
    pub show_not_compiled: bool,
    /// List every function whose counts from other revisions are left out
    #[arg(long)]
    pub show_left_out: bool,
    /// Export only the figures of each file (with --json, --lcov or --cobertura)
    #[arg(long)]
    pub summary_only: bool,
    /// Export no records of functions (with --json, --lcov or --cobertura)
    #[arg(long)]
    pub skip_functions: bool,
    /// Colour figures green from HIGH percent, yellow from LOW, and red below
    #[arg(long, value_name = "HIGH,LOW", default_value_t, value_parser = watermarks)]
    pub coverage_watermark: Watermarks,
    #[arg(long, hide = true)]
    pub show_instantiations: bool,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Scope and comparison")]
pub(super) struct ScopeArgs {
    /// Leave out the files whose absolute or repository-relative path matches
    #[arg(long, value_name = "PATTERN")]
    pub ignore_filename_regex: Vec<Regex>,
    /// Report against the sources of this git commit instead of those on disk
    #[arg(long, value_name = "COMMIT")]
    pub revision: Option<String>,
    /// Report on the lines changed since the merge base with REV, uncommitted and untracked too
    #[arg(long, value_name = "REV", conflicts_with = "diff_file")]
    pub diff: Option<String>,
    /// Report on the lines that the unified diff in FILE changes
    #[arg(long, value_name = "FILE")]
    pub diff_file: Option<PathBuf>,
    /// List the coverage gained and lost against the data in DIR
    #[arg(long, value_name = "DIR")]
    pub baseline: Option<PathBuf>,
}

fn watermarks(text: &str) -> Result<Watermarks, &'static str> {
    let (high, low) = text.split_once(',').ok_or("expected two percentages")?;
    let (high, low) = (
        high.parse::<Percent>()?.get(),
        low.parse::<Percent>()?.get(),
    );
    if high < low {
        return Err("HIGH comes first, and cannot be under LOW");
    }
    Ok(Watermarks { high, low })
}

impl ReportArgs {
    /// Finds the flags that cannot go together. Call it before anything slow; on an error, `exit`.
    pub fn validate(&self) -> Result<(), clap::Error> {
        match self.misuse() {
            Some(problem) => Err(clap::Error::raw(
                clap::error::ErrorKind::ArgumentConflict,
                format!("{problem}\n"),
            )),
            None => Ok(()),
        }
    }

    /// Whether stdout carries an export, so that the tests' output belongs on stderr.
    pub fn exports_to_stdout(&self) -> bool {
        self.format_on_stdout().is_some() || self.per_test.tests_for.is_some()
    }

    /// Whether a flag needs data that was recorded per test.
    pub fn needs_per_test(&self) -> bool {
        self.per_test.any()
    }

    /// Reads data, cut to the tests that the flags choose.
    pub fn read(&self, inputs: &[PathBuf], options: &ReadOptions) -> anyhow::Result<Data> {
        crate::input::with_progress(options, |options| self.per_test.read(inputs, options))
    }

    pub(super) fn shows_tests(&self) -> bool {
        self.html() || self.formats.json || self.per_test.tests_for.is_some()
    }

    pub(super) fn format_on_stdout(&self) -> Option<Format> {
        Format::chosen(&self.formats)
            .into_iter()
            .find(|&format| self.destination(format).is_none())
    }

    /// The file that `format` goes to, unless it goes to stdout.
    pub(super) fn destination(&self, format: Format) -> Option<PathBuf> {
        match (&self.output.output_path, &self.output.output_dir) {
            (Some(path), _) if path == "-" || path == "/dev/stdout" => None,
            (Some(path), _) => Some(path.clone()),
            (None, dir) => Some(dir.as_ref()?.join(format.file_name())),
        }
    }

    pub(super) fn detail(&self) -> Detail {
        match (self.output.summary_only, self.output.skip_functions) {
            (true, _) => Detail::Summary,
            (false, true) => Detail::Lines,
            (false, false) => Detail::Functions,
        }
    }

    pub(super) fn gates(&self, config: &Config) -> Gates {
        let config = if self.no_config_gates {
            &Config::default()
        } else {
            config
        };
        Gates {
            limits: self.limits.or(&config.limits),
            floors: config.floors.clone(),
            expect_shards: self.expect_shards,
        }
    }

    pub(super) fn html(&self) -> bool {
        self.formats.html || self.formats.open
    }

    fn has_diff(&self) -> bool {
        self.scope.diff.is_some() || self.scope.diff_file.is_some()
    }

    fn misuse(&self) -> Option<&'static str> {
        let (formats, output) = (&self.formats, &self.output);
        let files = Format::chosen(formats).len();
        let (path, dir) = (output.output_path.is_some(), output.output_dir.is_some());
        let has_records = formats.json || formats.lcov || formats.cobertura;
        let rules = [
            (
                self.per_test.tests_for.is_some()
                    && (self.format_on_stdout().is_some() || formats.github),
                "--tests-for prints to stdout; give the other format --output-path or --output-dir",
            ),
            (
                output.show_instantiations,
                "--show-instantiations is not supported: a generic function's instances share \
                 their counters. Use `--by function` for the figures of each function",
            ),
            (
                path && files == 0,
                "--output-path needs a format such as --lcov or --json; for --html use --output-dir",
            ),
            (
                files > 1 && (path || !dir),
                "several formats need --output-dir, and no --output-path",
            ),
            (
                dir && !self.html() && (path || files == 0),
                "--output-dir needs --html, or a format such as --lcov without --output-path",
            ),
            (
                formats.github && self.exports_to_stdout(),
                "--github prints to stdout; give the other format --output-path or --output-dir",
            ),
            (
                (output.summary_only || output.skip_functions) && !has_records && files > 0,
                "--summary-only and --skip-functions apply to --json, --lcov and --cobertura",
            ),
            (
                self.limits.fail_under_patch.is_some() && !self.has_diff(),
                "--fail-under-patch needs --diff REV or --diff-file FILE",
            ),
            (
                self.limits.fail_on_decrease.is_some() && self.scope.baseline.is_none(),
                "--fail-on-decrease needs --baseline DIR",
            ),
        ];
        let broken = rules.into_iter().find(|(broken, _)| *broken);
        broken.map(|(_, problem)| problem)
    }
}
