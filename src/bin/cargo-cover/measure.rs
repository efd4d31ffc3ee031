//! The commands that build, run and report.

use crate::affected::Request;
use crate::build::{Build, Purpose};
use crate::cargo_args::CargoArgs;
use crate::cli::{BuildArgs, MeasureArgs, ReportAgainArgs};
use crate::data::{self, DataDirs};
use crate::per_test::Session;
use crate::units::{self, Unit};
use crate::workspace::{CargoFailed, Misuse, Workspace, any_names};
use anyhow::{Context as _, Result, ensure};
use cargo_cover::input::SelectArgs;
use cargo_cover::report::{self, Context, ReportArgs};
use covdata::Suite;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::time::SystemTime;

const JSON: &str = "json-diagnostic-rendered-ansi";

/// What runs the instrumented code.
#[derive(Clone, Copy, PartialEq)]
pub enum Runner {
    Test,
    Nextest,
    Run,
}

impl Runner {
    fn subcommand(self) -> &'static [&'static str] {
        match self {
            Self::Test => &["test"],
            Self::Nextest => &["nextest", "run"],
            Self::Run => &["run"],
        }
    }

    /// The command that builds just what the run will need, and lists it. A second command then
    /// runs it, so that tests keep the terminal and the list is of the code that they ran.
    fn compiling(self, build: &Build, cargo: &CargoArgs) -> Command {
        let mut command = build.cargo(if self == Self::Run {
            &["build"]
        } else {
            &["test"]
        });
        let ours = ["--target-dir", "--message-format", "--no-run"];
        match self {
            // Cargo refuses `--no-run` for doctests.
            Self::Test if cargo.has("--doc") => {
                command
                    .args(cargo.without(&ours))
                    .args(["--message-format", JSON, "--", "--list"])
            }
            Self::Test => {
                command
                    .args(cargo.without(&ours))
                    .args(["--no-run", "--message-format", JSON])
            }
            // This is how nextest builds, less its look at every dependency's manifest.
            Self::Nextest => command.args(cargo.nextest_build_options()).args([
                "--no-run",
                "--message-format",
                JSON,
            ]),
            Self::Run => {
                let cargo = cargo.before_program_arguments();
                let default = build
                    .workspace
                    .selected(&cargo)
                    .into_iter()
                    .find_map(|package| package.default_run.as_ref());
                if let Some(name) =
                    default.filter(|_| !cargo.has("--bin") && !cargo.has("--example"))
                {
                    command.args(["--bin", name]);
                }
                command
                    .args(cargo.without(&ours))
                    .args(["--message-format", JSON])
            }
        };
        command
    }
}

/// `cargo cover test`, `nextest` and `run`; and with a request, `affected`.
pub fn measure(
    runner: Runner,
    args: &MeasureArgs,
    mut cargo: CargoArgs,
    request: Option<&Request>,
) -> Result<ExitCode> {
    if runner == Runner::Nextest {
        check_nextest(&cargo)?;
    }
    let build = Build::prepare(&args.build, &cargo, Purpose::Test)?;
    let (workspace, dirs) = (&build.workspace, DataDirs::of(&build.workspace));
    let selected = workspace
        .selected(&cargo)
        .into_iter()
        .map(|package| package.name.to_string());
    let dependencies = workspace
        .metadata
        .packages
        .iter()
        .filter(|package| any_names(&args.build.dep_coverage, &package.name));
    let mut packages: Vec<_> = selected
        .chain(dependencies.map(|package| package.name.to_string()))
        .collect();
    let omitted_packages = packages
        .extract_if(.., |name| any_names(&args.exclude_from_report, name))
        .collect();
    args.exclude_from_test
        .iter()
        .for_each(|spec| cargo.push(&["--exclude", spec]));
    if args.ignore_run_fail && runner != Runner::Run && !cargo.has("--no-fail-fast") {
        cargo.push(&["--no-fail-fast"]);
    }

    data::remove(&dirs.from_build)?;
    let is_run = !cargo.has("--no-run");
    let (units, commit) = std::thread::scope(|scope| {
        let commit = scope.spawn(|| workspace.commit());
        let mut compiling = runner.compiling(&build, &cargo);
        if args.build.include_build_script || args.build.include_proc_macros {
            compiling.env("RUSTCOVERBUILDDIR", &dirs.from_build);
        }
        let units = if cargo.reuses_build() {
            Ok(Vec::new())
        } else {
            units::compile(&build, &mut compiling, !is_run)
        };
        (units, commit.join().ok().flatten())
    });
    let units = units?;
    if !is_run {
        eprintln!("note: --no-run built the tests; `cargo cover report` reports on the last run");
        return Ok(ExitCode::SUCCESS);
    }

    let part = match request
        .map(|request| request.answer(runner, &build, &units, &cargo))
        .transpose()?
    {
        Some(None) => return Ok(ExitCode::SUCCESS),
        part => part.flatten(),
    };

    dirs.begin(args.no_report || args.no_clean)?;
    let blobs = Unit::blobs(&units);
    data::write_denominators(&dirs.current, build.mode(), &blobs)?;
    let mut suite = Suite {
        id: format!("{:032x}", fastrand::u128(..)),
        selection: format!("{}{}", runner.subcommand()[0], cargo.selection()),
        packages,
        passed: false,
        commit,
        start: SystemTime::UNIX_EPOCH.elapsed()?.as_nanos() as u64,
    };
    suite.write(&dirs.current)?;
    let mut command = if cargo.reuses_build() {
        let mut command = crate::workspace::cargo();
        command.args(runner.subcommand());
        command
    } else {
        build.cargo(runner.subcommand())
    };
    let session = args
        .per_test
        .then(|| {
            Session::begin(
                runner,
                &build,
                &units,
                part.as_ref(),
                &mut cargo,
                &mut command,
            )
        })
        .transpose()?;
    command
        .args(cargo.without(&["--target-dir"]))
        .args(&cargo.trailing)
        .env("RUSTCOVERDIR", &dirs.current);
    // A report on stdout must be all that is there.
    if args.report.exports_to_stdout() && !args.no_report {
        command.stdout(std::io::stderr());
    }
    let status = command.status().context("cannot run Cargo")?;
    suite.passed = status.success();
    suite.write(&dirs.current)?;
    match session {
        Some(session) => session.end(&dirs, &suite)?,
        None => covdata::seal(&dirs.current)?,
    }
    let task = "the run failed; `cargo cover report` shows what it covered";
    ensure!(
        status.success() || args.ignore_run_fail,
        CargoFailed { status, task }
    );
    if args.no_report {
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(
        !blobs.is_empty() || cargo.reuses_build() || args.no_clean,
        "nothing in this build is measured, since all its files are test code or lie below `tests`, \
         `examples` or `benches`; --no-default-ignore-filename-regex measures those too"
    );
    report::run(
        &args.report,
        &Context {
            omitted_packages,
            ..context(workspace, Vec::new(), &args.select, args.ignore_run_fail)
        },
    )
}

/// Cargo builds for nextest, so without this a mistake would show only after the last data is gone.
fn check_nextest(cargo: &CargoArgs) -> Result<()> {
    let mut command = crate::workspace::cargo();
    // It reads its arguments in order, and stops at the last.
    command
        .args(["nextest", "run"])
        .args(cargo.without(&[]))
        .arg("--help");
    let status = command
        .stdout(Stdio::null())
        .status()
        .context("cannot run Cargo")?;
    ensure!(status.code() != Some(2), Misuse("nextest"));
    let task = "cannot run nextest; `cargo install --locked cargo-nextest` installs it";
    ensure!(status.success(), CargoFailed { status, task });
    Ok(())
}

/// `cargo cover build`.
pub fn deploy(args: &BuildArgs, cargo: CargoArgs) -> Result<ExitCode> {
    let build = Build::prepare(args, &cargo, Purpose::Deploy)?;
    let mut command = build.cargo(&["build"]);
    command
        .args(cargo.without(&["--target-dir", "--message-format"]))
        .args(["--message-format", JSON]);
    let blobs = Unit::blobs(&units::compile(&build, &mut command, true)?);
    let directory = build.workspace.cover_dir.join("meta");
    data::remove(&directory)?;
    std::fs::create_dir_all(&directory)?;
    data::write_denominators(&directory, build.mode(), &blobs)?;
    if !cargo.has("--quiet") && !cargo.has("-q") {
        let below = cargo
            .value("--target")
            .map(PathBuf::from)
            .unwrap_or_default()
            .join(cargo.profile_dir());
        eprintln!(
            "The binaries are in {}; they write to $RUSTCOVERDIR.",
            build.settings.build_dir.join(below).display()
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// `cargo cover nextest-archive`.
pub fn archive(args: &BuildArgs, cargo: CargoArgs) -> Result<ExitCode> {
    let build = Build::prepare(args, &cargo, Purpose::Test)?;
    let status = build
        .cargo(&["nextest", "archive"])
        .args(cargo.without(&["--target-dir"]))
        .status();
    Ok(crate::process::exit_code(
        status.context("cannot run Cargo")?,
    ))
}

/// `cargo cover report`.
pub fn report_again(args: &ReportAgainArgs, cargo: &CargoArgs) -> Result<ExitCode> {
    let workspace = Workspace::load(cargo, false)?;
    let context = context(
        &workspace,
        args.inputs.clone(),
        &args.select,
        args.ignore_run_fail,
    );
    ensure!(
        !args.inputs.is_empty() || context.inputs.iter().all(|input| input.exists()),
        "there is no coverage data in {}; run `cargo cover` first",
        workspace.cover_dir.display()
    );
    report_on_packages(&args.report, context, &|name| {
        (!cargo.has("--package") || any_names(cargo.values("--package"), name))
            && !any_names(cargo.values("--exclude"), name)
            && !any_names(&args.exclude_from_report, name)
    })
}

fn report_on_packages(
    args: &ReportArgs,
    mut context: Context,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<ExitCode> {
    let data = args.read(&context.inputs, &context.read_options)?;
    let names = data.packages.iter().map(|counted| &counted.package.module);
    context.omitted_packages = names.filter(|name| !is_wanted(name)).cloned().collect();
    report::run_on(args, &context, data)
}

/// With no `inputs`, the last run's data, which is compared with the run before.
fn context(
    workspace: &Workspace,
    inputs: Vec<PathBuf>,
    select: &SelectArgs,
    ignore_run_fail: bool,
) -> Context {
    let dirs = DataDirs::of(workspace);
    let packages = workspace
        .metadata
        .packages
        .iter()
        .map(|package| package.manifest_path.with_file_name("").into());
    Context {
        previous: Some(dirs.previous).filter(|previous| inputs.is_empty() && previous.exists()),
        inputs: if inputs.is_empty() {
            vec![dirs.current]
        } else {
            inputs
        },
        read_options: select.read_options(),
        workspace_root: workspace.root.clone(),
        extra_source_dirs: packages
            .chain([
                workspace.repository().to_owned(),
                workspace.plain_dir.clone(),
            ])
            .filter(|it| it.exists())
            .collect(),
        default_output_dir: workspace.cover_dir.clone(),
        omitted_packages: Vec::new(),
        config: workspace.config.clone(),
        ignore_run_fail,
    }
}
