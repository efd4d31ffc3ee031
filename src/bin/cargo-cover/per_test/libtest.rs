//! Runs each test of a libtest binary in a process of its own, and reports as one run would.

use super::harness_args::{HarnessArgs, listed};
use super::progress::Progress;
use super::{Plan, Target, Task, credit};
use crate::process::{cannot_run, exit_code, run_instead};
use anyhow::{Context, Result};
use covdata::Test;
use regex::bytes::Regex;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus, Output, Stdio};
use std::sync::{LazyLock, Mutex, mpsc};
use std::time::{Duration, Instant};

/// libtest's status when a test fails, and Cargo's when a signal ends a test binary.
const FAILED: u8 = 101;
/// When libtest, too, says that a test is slow.
const SLOW: Duration = Duration::from_secs(60);

/// The output of one test's process: what it printed as it ran, libtest's sections, and its counts.
static REPORT: LazyLock<Regex> = LazyLock::new(|| {
    let successes = r"(?:\nsuccesses:\n(?:\n(?<shown>---- .*))?\nsuccesses:\n(?: {4}[^\n]*\n)*)?";
    let failures = r"(?:\nfailures:\n(?:\n(?<captured>---- .*))?\nfailures:\n(?: {4}[^\n]*\n)*)?";
    let counts = r"\ntest result: \w+\. (?<passed>\d+) passed; (?<failed>\d+) failed; (?<ignored>\d+) ignored; (?<measured>\d+) measured";
    let pattern = format!(
        r"(?s-u)\A(?<early>.*?)\nrunning \d+ tests?\n(?<live>.*?){successes}{failures}{counts}[^\n]*\n\n(?<late>(?:[^\n]+\n?)*)\z"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

pub(super) fn run(
    plan: &Plan,
    target: &Target,
    program: &Path,
    arguments: &[OsString],
) -> Result<ExitCode> {
    let args = HarnessArgs::new(arguments);
    if args.runs_nothing() {
        return run_instead(plan.command(program).args(arguments));
    }
    let list = |arguments: &[&[String]]| {
        let mut command = plan.command(program);
        // What runs before `main` is counted with each test, and not here.
        command
            .arg("--list")
            .args(arguments.concat())
            .env("RUSTCOVERDIR", plan.directory.join("discarded"));
        command
            .stdin(Stdio::null())
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| cannot_run(&command))
    };
    let Output { status, stdout, .. } = list(&[&args.flags, &args.filters])?;
    if !status.success() {
        return Ok(exit_code(status));
    }
    let mut tests: Vec<_> = listed(&stdout)
        .iter()
        .map(|name| target.test(name))
        .collect();
    if let Task::List = plan.task {
        let mut ignored = if args.skips_ignored() {
            listed(&list(&[&["--ignored".into()]])?.stdout)
        } else {
            Vec::new()
        };
        ignored.sort();
        plan.note(
            tests
                .iter()
                .filter(|test| ignored.binary_search(&test.name).is_err()),
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    let is_filtered = !args.filters.is_empty() || !args.flags.is_empty();
    let total = if is_filtered {
        listed(&list(&[])?.stdout).len()
    } else {
        tests.len()
    };
    tests.retain(|test| plan.task.includes(test));

    let (start, mut progress, mut summary) =
        (Instant::now(), Progress::new(&args), Summary::default());
    progress.print(
        format!(
            "\nrunning {} test{}\n",
            tests.len(),
            if tests.len() == 1 { "" } else { "s" }
        )
        .as_bytes(),
    );
    let threads = args.threads();
    let command_for = |test: &Test| {
        let mut command = plan.command(program);
        credit(&mut command, test)
            .args(&args.flags)
            .args(["--color=never", "--exact", &test.name]);
        // libtest then names a test before what the test prints, and not after.
        command.args((threads == 1).then_some("--test-threads=1"));
        command
    };
    run_all(
        &tests,
        threads,
        &command_for,
        &plan.directory,
        &mut |test, event| match event {
            Event::Slow => progress.print(
                format!(
                    "test {} has been running for over {} seconds\n",
                    test.name,
                    SLOW.as_secs()
                )
                .as_bytes(),
            ),
            Event::Ended(status, output) => progress.print(&summary.add(test, status, &output)),
            Event::Began => {}
        },
    )?;
    progress.print(&summary.text(
        args.has("--show-output"),
        total.saturating_sub(tests.len()),
        start.elapsed(),
    ));
    plan.note(summary.passed.keys().copied())?;
    Ok(ExitCode::from(summary.status))
}

enum Event {
    Began,
    Slow,
    Ended(ExitStatus, Vec<u8>),
}

fn run_all<'a>(
    tests: &'a [Test],
    threads: usize,
    command_for: &(dyn Fn(&Test) -> Command + Sync),
    scratch: &Path,
    report: &mut dyn FnMut(&'a Test, Event),
) -> Result<()> {
    let queue = Mutex::new(tests.iter());
    let next = || queue.lock().ok()?.next();
    std::thread::scope(|scope| {
        let (sender, events) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, threads.min(tests.len())) {
            scope.spawn(move || {
                while let Some(test) =
                    next().filter(|&test| sender.send((test, Ok(Event::Began))).is_ok())
                {
                    _ = sender.send((test, run_one(&mut command_for(test), scratch)));
                }
            });
        }
        let mut running = BTreeMap::new();
        loop {
            match events.recv_timeout(Duration::from_secs(1)) {
                Ok((test, event)) => {
                    let event = event?;
                    _ = if matches!(event, Event::Began) {
                        running.insert(test, Instant::now())
                    } else {
                        running.remove(test)
                    };
                    report(test, event);
                }
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
            }
            running
                .extract_if(.., |_, start| start.elapsed() > SLOW)
                .for_each(|(test, _)| report(test, Event::Slow));
        }
    })
}

fn run_one(command: &mut Command, scratch: &Path) -> Result<Event> {
    // A pipe would stay open for as long as any process that the test left running.
    let mut file = tempfile::tempfile_in(scratch)
        .with_context(|| format!("cannot write to {}", scratch.display()))?;
    let status = command
        .stdout(file.try_clone()?)
        .status()
        .with_context(|| cannot_run(command))?;
    let mut output = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut output))?;
    Ok(Event::Ended(status, output))
}

/// The outcomes so far, with what libtest captured of each test.
#[derive(Default)]
struct Summary<'a> {
    passed: BTreeMap<&'a Test, Vec<u8>>,
    failed: BTreeMap<&'a Test, Vec<u8>>,
    ignored: usize,
    measured: usize,
    status: u8,
}

impl<'a> Summary<'a> {
    /// Takes in a test's process, and returns what to print now.
    fn add(&mut self, test: &'a Test, status: ExitStatus, output: &[u8]) -> Vec<u8> {
        let report = REPORT.captures(output);
        let part = |name| {
            report
                .as_ref()
                .and_then(|report| report.name(name))
                .map_or(&[][..], |part| part.as_bytes())
        };
        let mut captured = [part("shown"), part("captured")].concat();
        let mut live = [part("early"), part("live"), part("late")].concat();
        if report.is_none() || !status.success() && part("failed") == b"0" {
            // It aborted, called `exit`, or was failed by the user's runner.
            let ending = format!("\nthe test's process ended with {status}\n\n");
            captured = [
                format!("---- {} stdout ----\n", test.name).as_bytes(),
                output,
                ending.as_bytes(),
            ]
            .concat();
            live = format!(
                "test {} ... {}\n",
                test.name,
                if status.success() { "ok" } else { "FAILED" }
            )
            .into();
        }
        if !status.success() {
            self.failed.insert(test, captured);
            if self.status == 0 || self.status == FAILED {
                self.status = status
                    .code()
                    .and_then(|code| u8::try_from(code).ok())
                    .unwrap_or(FAILED);
            }
        } else if part("ignored") == b"1" {
            self.ignored += 1;
        } else if part("measured") == b"1" {
            self.measured += 1;
        } else {
            self.passed.insert(test, captured);
        }
        live
    }

    fn text(&self, shows_passed: bool, filtered: usize, time: Duration) -> Vec<u8> {
        let mut text = Vec::new();
        let sections = [
            ("successes", &self.passed, shows_passed),
            ("failures", &self.failed, !self.failed.is_empty()),
        ];
        for (title, tests, _) in sections.into_iter().filter(|&(.., is_shown)| is_shown) {
            let has_output = tests.values().any(|output| !output.is_empty());
            text.extend(format!("\n{title}:\n{}", if has_output { "\n" } else { "" }).bytes());
            text.extend(tests.values().flatten());
            text.extend(format!("\n{title}:\n").bytes());
            text.extend(
                tests
                    .keys()
                    .flat_map(|test| format!("    {}\n", test.name).into_bytes()),
            );
        }
        let (
            passed,
            failed,
            Self {
                ignored, measured, ..
            },
        ) = (self.passed.len(), self.failed.len(), self);
        let verdict = if failed == 0 { "ok" } else { "FAILED" };
        let counts = format!(
            "{passed} passed; {failed} failed; {ignored} ignored; {measured} measured; {filtered} filtered out"
        );
        text.extend(
            format!(
                "\ntest result: {verdict}. {counts}; finished in {:.2}s\n\n",
                time.as_secs_f64()
            )
            .bytes(),
        );
        text
    }
}
