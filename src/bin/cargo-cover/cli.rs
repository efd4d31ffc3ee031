//! The command line. What is not a flag of ours is Cargo's, and is passed on untouched.

use crate::cargo_args::CargoArgs;
use crate::{affected, per_test};
use cargo_cover::input::SelectArgs;
use cargo_cover::report::ReportArgs;
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Any other argument goes to Cargo: --workspace, -p, --features, --release, a test filter, -- ARGS.

Examples:
  cargo cover                                     run the tests and print a table
  cargo cover --workspace --open                  browse the report
  cargo cover --lcov --output-path lcov.info      for editors and coverage services
  cargo cover --diff main --fail-under-patch 90   gate a pull request
  cargo cover report --gaps                       what the last run missed, in words
  cargo cover build --release                     binaries that write to $RUSTCOVERDIR";

/// Line, region, function and branch coverage on stable Rust
#[derive(Parser)]
#[command(name = "cargo-cover", bin_name = "cargo cover", version, propagate_version = true, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    test: MeasureArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run `cargo test`, then report (the default)
    #[command(after_help = EXAMPLES)]
    Test(MeasureArgs),
    /// Run `cargo nextest run`, then report
    #[command(
        after_help = "Example:\n  cargo cover nextest --workspace --partition count:1/4 --no-report"
    )]
    Nextest(MeasureArgs),
    /// Run `cargo run`, then report
    #[command(after_help = "Example:\n  cargo cover run --bin server --html -- --port 8080")]
    Run(MeasureArgs),
    /// Build instrumented binaries in target/cover, to deploy or to drive from outside
    #[command(
        after_help = "Example:\n  cargo cover build --release\n  RUSTCOVERDIR=data target/cover/release/server"
    )]
    Build(BuildArgs),
    /// Build an instrumented archive for `cargo cover nextest --archive-file`
    #[command(after_help = "Example:\n  cargo cover nextest-archive --archive-file tests.tar.zst")]
    NextestArchive(BuildArgs),
    /// Print or run the tests that a change can affect, by the last run with --per-test
    #[command(after_help = affected::EXAMPLES)]
    Affected(affected::AffectedArgs),
    /// Report again without running anything
    #[command(
        after_help = "Examples:\n  cargo cover report --html\n  cargo cover report -i shard1,shard2 --expect-shards 2"
    )]
    Report(ReportAgainArgs),
    /// Print the variables that make plain Cargo commands build and run with coverage
    #[command(
        after_help = "Example:\n  eval \"$(cargo cover show-env --sh)\"\n  cargo test && cargo cover report"
    )]
    ShowEnv(ShowEnvArgs),
    /// Remove the coverage data and the instrumented build
    Clean(CleanArgs),
    /// Print a completion script
    #[command(
        after_help = "Examples:\n  source <(cargo cover completions bash)\n  cargo cover completions zsh > ~/.zfunc/_cargo-cover\n  cargo cover completions fish | source"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Mode {
    /// Whether code ran; the fastest
    Set,
    /// How often it ran, exactly
    Count,
}

#[derive(Args)]
#[command(next_help_heading = "Instrumenting")]
pub struct BuildArgs {
    /// What counters hold [default: set]
    #[arg(long, value_enum)]
    pub mode: Option<Mode>,
    /// Record which conditions of each decision were shown to matter
    #[arg(long)]
    pub mcdc: bool,
    /// Fail if probes break the build, instead of leaving that code out
    #[arg(long)]
    pub strict: bool,
    /// Do not set cfg(coverage)
    #[arg(long)]
    pub no_cfg_coverage: bool,
    /// Set cfg(coverage) even in a build to deploy
    #[arg(long, conflicts_with = "no_cfg_coverage")]
    pub cfg_coverage: bool,
    /// Measure these dependencies too
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub dep_coverage: Vec<String>,
    /// Measure build scripts; members are rebuilt on each run
    #[arg(long)]
    pub include_build_script: bool,
    /// Count what proc macros run inside the compiler; members are rebuilt on each run
    #[arg(long)]
    pub include_proc_macros: bool,
    /// Measure files under tests, examples and benches, and generated ones
    #[arg(long, alias = "disable-default-ignore-filename-regex")]
    pub no_default_ignore_filename_regex: bool,
    #[command(flatten)]
    pub other_tools: OtherTools,
}

/// Flags of cargo-llvm-cov that ask for what we always do, or for what we cannot.
#[derive(Args)]
pub struct OtherTools {
    #[arg(hide = true, overrides_with = "already_so")]
    #[arg(long = "branch", aliases = ["doctests", "continuous-mode", "remap-path-prefix", "no-cfg-coverage-nightly", "coverage-target-only"])]
    already_so: bool,
    #[arg(long, hide = true)]
    include_ffi: bool,
    #[arg(long, hide = true)]
    include_examples: bool,
    #[arg(long, hide = true)]
    no_rustc_wrapper: bool,
    #[arg(long, hide = true)]
    coverage_host_only: bool,
}

impl OtherTools {
    fn refusal(&self) -> Option<&'static str> {
        let refusals = [
            (
                self.include_ffi,
                "--include-ffi is not supported: only Rust is instrumented. Measure C and C++ with gcov or llvm-cov, and join the LCOV files with `lcov -a`",
            ),
            (
                self.include_examples,
                "--include-examples is not supported; use --no-default-ignore-filename-regex, with --ignore-filename-regex '(^|/)(tests|benches)/'",
            ),
            (
                self.no_rustc_wrapper,
                "--no-rustc-wrapper is not supported: the wrapper does the instrumenting. Leave it out; your own RUSTC_WRAPPER keeps working",
            ),
            (
                self.coverage_host_only,
                "--coverage-host-only is not supported; use --include-proc-macros or --include-build-script",
            ),
        ];
        refusals
            .into_iter()
            .find_map(|(is_given, refusal)| is_given.then_some(refusal))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct MeasureArgs {
    /// Run each test in a process of its own, and record which tests ran each line
    #[arg(long)]
    pub per_test: bool,
    /// Keep the data of earlier runs and add to it, for a later `report`
    #[arg(long)]
    pub no_report: bool,
    /// Keep the data of earlier runs and report on all of it
    #[arg(long)]
    pub no_clean: bool,
    /// Run every test, and report and succeed even if some fail
    #[arg(long)]
    pub ignore_run_fail: bool,
    /// Do not test this package, but report on it
    #[arg(long, value_name = "SPEC")]
    pub exclude_from_test: Vec<String>,
    /// Test this package, but do not report on it
    #[arg(long, value_name = "SPEC")]
    pub exclude_from_report: Vec<String>,
    #[command(flatten)]
    pub build: BuildArgs,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub select: SelectArgs,
}

#[derive(Args)]
pub struct ReportAgainArgs {
    /// Directories or bundles of data [default: the last run's]
    #[arg(short, long = "input", value_name = "DIR,...", value_delimiter = ',')]
    pub inputs: Vec<PathBuf>,
    /// Let gates pass on the data of tests that failed
    #[arg(long)]
    pub ignore_run_fail: bool,
    /// Do not report on this package
    #[arg(long, value_name = "SPEC")]
    pub exclude_from_report: Vec<String>,
    /// The data describes itself, so the archive is not needed.
    #[arg(long, hide = true)]
    nextest_archive_file: Option<PathBuf>,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub select: SelectArgs,
}

#[derive(Args)]
pub struct ShowEnvArgs {
    /// For sh, bash and zsh
    #[arg(long, group = "shell", alias = "export-prefix")]
    pub sh: bool,
    /// For PowerShell
    #[arg(long, group = "shell", alias = "with-pwsh-env-prefix")]
    pub pwsh: bool,
    /// For cmd.exe
    #[arg(long, group = "shell")]
    pub cmd: bool,
    /// For csh and tcsh
    #[arg(long, group = "shell")]
    pub csh: bool,
    /// For fish
    #[arg(long, group = "shell")]
    pub fish: bool,
    /// For Nushell
    #[arg(long, group = "shell")]
    pub nu: bool,
    /// For xonsh
    #[arg(long, group = "shell")]
    pub xonsh: bool,
    #[command(flatten)]
    pub build: BuildArgs,
}

#[derive(Args)]
pub struct CleanArgs {
    /// Remove the data and keep the build; --workspace does the same
    #[arg(long, alias = "profraw-only")]
    pub data_only: bool,
}

impl Cli {
    /// Parses our part of the arguments, and exits with 2 if it is wrong.
    pub fn parse_with_cargo_args(arguments: Vec<OsString>) -> (Command, CargoArgs) {
        let mut arguments = arguments.into_iter().skip(1).peekable();
        // Cargo passes the subcommand's name first.
        arguments.next_if(|first| first == "cover");
        let mut root = Self::command();
        root.build();
        let mut name = arguments.next_if(|first| root.find_subcommand(first).is_some());
        if name.as_ref().is_some_and(|name| name == "nextest") {
            let action = arguments.next_if(|action| action == "run" || action == "archive");
            name = action
                .filter(|action| action == "archive")
                .map(|_| "nextest-archive".into())
                .or(name);
        }
        let definition = name
            .as_ref()
            .and_then(|name| root.find_subcommand(name))
            .unwrap_or(&root);
        let (ours, cargos) = divide(definition, arguments.collect());
        let cli = Self::parse_from(["cargo cover".into()].into_iter().chain(name).chain(ours));
        let command = cli.command.unwrap_or(Command::Test(cli.test));
        let cargo = CargoArgs::new(
            cargos,
            matches!(command, Command::Nextest(_) | Command::NextestArchive(_)),
        );
        command
            .validate(&cargo)
            .unwrap_or_else(|error| error.exit());
        (command, cargo)
    }
}

impl Command {
    fn validate(&self, cargo: &CargoArgs) -> Result<(), clap::Error> {
        let misuse =
            |problem: String| clap::Error::raw(ErrorKind::ArgumentConflict, problem + "\n");
        let (build, report) = match self {
            Self::Test(args) | Self::Run(args) | Self::Nextest(args) => {
                (Some(&args.build), Some(&args.report))
            }
            Self::Build(args) | Self::NextestArchive(args) => (Some(args), None),
            Self::Affected(args) => (Some(&args.build), Some(&args.report)),
            Self::ShowEnv(args) => (Some(&args.build), None),
            Self::Report(args) => (None, Some(&args.report)),
            Self::Clean(_) | Self::Completions { .. } => (None, None),
        };
        if let Some(refusal) = build.and_then(|build| build.other_tools.refusal()) {
            return Err(misuse(refusal.to_owned()));
        }
        match self {
            Self::Run(args) if args.per_test => {
                Err("--per-test needs tests; leave out `run`".to_owned())
            }
            Self::Test(args) | Self::Nextest(args) | Self::Run(args)
                if args.report.needs_per_test() && !args.per_test =>
            {
                Err(
                    "--tests-for, --test-kind, --tests-of and --own-tests need --per-test"
                        .to_owned(),
                )
            }
            Self::Test(MeasureArgs { per_test: true, .. }) | Self::Affected(_) => {
                per_test::check_harness_args(cargo)
            }
            _ => Ok(()),
        }
        .map_err(misuse)?;
        let runs_cargo = build.is_some() && !matches!(self, Self::ShowEnv(_));
        if let Some(unknown) = cargo.first_unknown().filter(|_| !runs_cargo) {
            // Parsing it alone gets clap's message, which suggests the flag that was meant.
            let name = if report.is_some() { "report" } else { "clean" };
            let error = Cli::try_parse_from(["cargo cover".as_ref(), name.as_ref(), unknown]).err();
            return Err(error
                .unwrap_or_else(|| misuse(format!("unexpected argument {}", unknown.display()))));
        }
        report.map_or(Ok(()), ReportArgs::validate)
    }
}

/// Separates the flags that `definition` has, with their values, from the rest.
fn divide(definition: &clap::Command, arguments: Vec<OsString>) -> (Vec<OsString>, Vec<OsString>) {
    if definition.get_positionals().next().is_some() {
        return (arguments, Vec::new());
    }
    let (mut ours, mut cargos, mut arguments) = (Vec::new(), Vec::new(), arguments.into_iter());
    while let Some(argument) = arguments.next() {
        if argument == "--" {
            cargos.extend([argument].into_iter().chain(arguments.by_ref()));
            break;
        }
        let text = argument.to_string_lossy().into_owned();
        let (name, is_joined) = text
            .split_once('=')
            .map_or((&*text, false), |(name, _)| (name, true));
        let is_named = |flag: &&clap::Arg| match name.strip_prefix("--") {
            Some(long) => {
                flag.get_long() == Some(long)
                    || flag
                        .get_all_aliases()
                        .is_some_and(|all| all.contains(&long))
            }
            None => flag
                .get_short()
                .is_some_and(|short| name == format!("-{short}")),
        };
        match definition.get_arguments().find(is_named) {
            Some(flag) => {
                let needs_value = !is_joined
                    && flag
                        .get_num_args()
                        .is_some_and(|range| range.min_values() > 0);
                ours.extend(
                    [
                        Some(argument),
                        needs_value.then(|| arguments.next()).flatten(),
                    ]
                    .into_iter()
                    .flatten(),
                );
            }
            None => cargos.push(argument),
        }
    }
    (ours, cargos)
}
