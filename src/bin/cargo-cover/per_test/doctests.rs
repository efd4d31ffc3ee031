//! Credits doctests, whose binaries rustdoc hands to the runner without their names.
//!
//! We run rustdoc with one test thread and its output in a file. libtest then prints a test's name
//! before it starts the test, so the runner finds the name on the file's last line.

use super::harness_args::{HarnessArgs, listed};
use super::progress::Progress;
use super::{Plan, TEST_VARIABLE, Task, WHOLE_BINARY, credit};
use crate::process::{cannot_run, exit_code, run_instead};
use anyhow::{Context, Result};
use covdata::{Test, TestKind};
use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::time::Duration;

/// The file that rustdoc prints to. Set only for the runners that rustdoc starts.
const OUTPUT: &str = "CARGO_COVER_DOCTEST_OUTPUT";
/// rustdoc's `--target`.
const TRIPLE: &str = "CARGO_COVER_DOCTEST_TARGET";
/// The binary of merged doctests whose harness started us.
const MERGED: &str = "CARGO_COVER_MERGED_DOCTESTS";
/// Tells the harness of merged doctests what to start for each of them.
const MERGED_RUNNER: &str = "RUSTDOC_DOCTEST_BIN_PATH";

fn doctest(name: &str) -> Test {
    let package = env::var("CARGO_PKG_NAME").unwrap_or_default();
    Test {
        binary: package.clone(),
        package,
        kind: TestKind::Doc,
        name: name.to_owned(),
    }
}

/// The test that a line of libtest's output begins, and what follows its name.
fn announced(line: &str) -> Option<(Test, &str)> {
    let (name, verdict) = line.strip_prefix("test ")?.split_once(" ... ")?;
    let modes = [" - should panic", " - compile fail", " - compile"];
    Some((
        doctest(
            modes
                .iter()
                .find_map(|mode| name.strip_suffix(mode))
                .unwrap_or(name),
        ),
        verdict,
    ))
}

/// Acts as rustdoc.
pub fn run_as_rustdoc(called_as: &Path, arguments: &[OsString]) -> Result<ExitCode> {
    let plan = Plan::load(called_as)?;
    let (mut own, mut for_harness, mut words) = (Vec::new(), Vec::new(), arguments.iter());
    while let Some(word) = words.next() {
        match word == "--test-args" {
            // This is why no filter can be the whole name of a doctest.
            true => for_harness.extend(
                words
                    .next()
                    .iter()
                    .flat_map(|value| value.to_str())
                    .flat_map(str::split_whitespace)
                    .map(OsString::from),
            ),
            false => own.push(word),
        }
    }
    let mut args = HarnessArgs::new(&for_harness);
    if !own.contains(&&"--test".into()) || args.runs_nothing() {
        return run_instead(Command::new(&plan.rustdoc).args(arguments));
    }
    let triple = own
        .iter()
        .skip_while(|word| **word != "--target")
        .nth(1)
        .map(Path::new);
    let output = plan.directory.join("doctests.txt");
    let rustdoc = |words: &[&[String]]| {
        let mut command = Command::new(&plan.rustdoc);
        command
            .args(&own)
            .args(words.concat().iter().flat_map(|word| ["--test-args", word]))
            .env(OUTPUT, &output);
        command.envs(triple.map(|triple| {
            (
                TRIPLE,
                if triple.is_file() {
                    triple.file_stem().unwrap_or_default()
                } else {
                    triple.as_os_str()
                },
            )
        }));
        // Before Rust 1.89, Cargo gives rustdoc no runner.
        credit(&mut command, &doctest(WHOLE_BINARY));
        command
    };
    let list = |words: &[&[String]]| {
        let mut command = rustdoc(&[&["--list".to_owned()], &words.concat()]);
        let listing = command
            .stderr(Stdio::inherit())
            .env("RUSTCOVERDIR", plan.directory.join("discarded"))
            .output();
        let listing = listing.with_context(|| cannot_run(&command))?;
        anyhow::ensure!(listing.status.success(), "rustdoc cannot list the doctests");
        Ok(listed(&listing.stdout)
            .iter()
            .map(|name| doctest(name))
            .collect::<BTreeSet<_>>())
    };
    match &plan.task {
        Task::List => {
            let all = list(&[&args.flags, &args.filters])?;
            let ignored = if args.skips_ignored() && !all.is_empty() {
                list(&[&["--ignored".into()]])?
            } else {
                BTreeSet::new()
            };
            return plan
                .note(all.difference(&ignored))
                .map(|()| ExitCode::SUCCESS);
        }
        Task::Run(chosen) => {
            let prefix = doctest("").to_arg();
            let wanted: Vec<_> = chosen
                .iter()
                .filter_map(|test| test.strip_prefix(&prefix))
                .collect();
            if wanted.is_empty() {
                return Ok(ExitCode::SUCCESS);
            }
            let all = list(&[&args.flags, &args.filters])?;
            args.filters
                .splice(..0, skips(all.iter().map(|test| &*test.name), &wanted));
        }
        Task::RunAll => {}
    }
    let mut command = rustdoc(&[&["--test-threads=1".into()], &args.flags, &args.filters]);
    let (mut progress, mut passed) = (Progress::new(&args), Vec::new());
    let status = follow(&mut command, &output, &mut |line| {
        progress.print(line);
        passed.extend(
            announced(&String::from_utf8_lossy(line))
                .filter(|(_, verdict)| verdict.trim() == "ok")
                .map(|(test, _)| test),
        );
    })?;
    plan.note(&passed)?;
    Ok(exit_code(status))
}

/// Flags that skip no test in `wanted`, and every other that has a word of its own.
fn skips<'a>(all: impl Iterator<Item = &'a str>, wanted: &[&str]) -> BTreeSet<String> {
    let own_word = |name: &'a str| {
        name.split_whitespace()
            .find(|word| !wanted.iter().any(|wanted| wanted.contains(word)))
    };
    all.filter_map(own_word)
        .map(|word| format!("--skip={word}"))
        .collect()
}

/// Runs `command` with its output in a file, and passes on each line as it appears there.
fn follow(
    command: &mut Command,
    path: &Path,
    on_line: &mut dyn FnMut(&[u8]),
) -> Result<ExitStatus> {
    let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
    let (mut reader, mut line) = (BufReader::new(File::open(path)?), Vec::new());
    let mut child = command
        .stdout(file)
        .spawn()
        .with_context(|| cannot_run(command))?;
    loop {
        let status = child.try_wait()?;
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            on_line(&std::mem::take(&mut line));
        }
        if let Some(status) = status {
            on_line(&line);
            return Ok(status);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Acts as the runner, if it was rustdoc or a harness of merged doctests that started us.
pub(super) fn run_if_doctest(
    plan: &Plan,
    called_as: &Path,
    arguments: &[OsString],
) -> Option<Result<ExitCode>> {
    let output = env::var_os(OUTPUT)?;
    let merged = env::var_os(MERGED);
    let mut words = merged.iter().chain(arguments);
    let binary = Path::new(words.next()?);
    let mut command = plan.command_on(env::var(TRIPLE).ok().as_deref(), binary);
    command.args(words);
    // WebAssembly cannot start a process, so there merged doctests stay together.
    if merged.is_none()
        && is_merged(binary)
        && binary
            .extension()
            .is_none_or(|extension| extension != "wasm")
    {
        command.env(MERGED, binary).env(MERGED_RUNNER, called_as);
        // The harness itself is no test.
        command.env_remove(TEST_VARIABLE);
    } else {
        let printed = fs::read(output).unwrap_or_default();
        let last = printed
            .rsplit(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default();
        announced(&String::from_utf8_lossy(last))
            .iter()
            .for_each(|(test, _)| _ = credit(&mut command, test));
        [OUTPUT, TRIPLE, MERGED]
            .iter()
            .for_each(|name| _ = command.env_remove(name));
    }
    Some(run_instead(&mut command))
}

/// Whether `binary` holds many doctests, as in edition 2024. rustdoc builds it beside their bundle.
fn is_merged(binary: &Path) -> bool {
    let mut siblings = binary
        .parent()
        .and_then(|directory| fs::read_dir(directory).ok())
        .into_iter()
        .flatten()
        .flatten();
    siblings.any(|entry| {
        entry
            .file_name()
            .to_string_lossy()
            .starts_with("libdoctest_bundle_")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_skip_matches_a_wanted_doctest() {
        let all = [
            "a.rs - f (line 7)",
            "a.rs - f (line 17)",
            "a.rs - f (line 30)",
            "a.rs - g (line 40)",
            "b.rs - f (line 17)",
        ];
        assert_eq!(
            Vec::from_iter(skips(all.into_iter(), &[all[1]])),
            ["--skip=30)", "--skip=b.rs", "--skip=g"]
        );
    }
}
