//! The flags that say which coverage data to read, shared by every command that reads some.

use covdata::{FailureMode, Note, Progress, ReadOptions};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The required `-i` flag, with the flags that select among its runs.
#[derive(Clone, Debug, clap::Args)]
pub struct InputArgs {
    /// Directories (with all below them), .tar or .tar.zst bundles, or `-` for a bundle on stdin
    #[arg(
        short = 'i',
        long = "input",
        value_name = "DIR,...",
        value_delimiter = ',',
        required = true
    )]
    pub inputs: Vec<PathBuf>,

    /// Which of their runs to read.
    #[command(flatten)]
    pub select: SelectArgs,
}

/// The flags that select runs, for a command that finds its inputs in its own way.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct SelectArgs {
    /// Keep runs with this label, program, commit or host; values of one key are alternatives
    #[arg(long = "where", value_name = "KEY=VALUE", value_delimiter = ',', value_parser = condition)]
    #[arg(help_heading = HEADING)]
    pub conditions: Vec<(String, String)>,

    /// Keep runs that were running at or after TIME: 2026-03-01, 2026-03-01T12:00Z, 7d, @SECONDS
    #[arg(long, value_name = "TIME", help_heading = HEADING)]
    #[arg(value_parser = |text: &str| time(text, Time::MIN))]
    pub since: Option<u64>,

    /// Keep runs that had begun by TIME; a date includes that whole day, in UTC
    #[arg(long, value_name = "TIME", help_heading = HEADING)]
    #[arg(value_parser = |text: &str| time(text, Time::MAX))]
    pub until: Option<u64>,

    /// Fail if `any` file is unusable, or only if `all` are, listing those that are skipped
    #[arg(long, value_name = "any|all", default_value = "any", value_parser = failure_mode)]
    #[arg(help_heading = HEADING)]
    pub failure_mode: FailureMode,
}

const HEADING: &str = "Selecting runs";

impl SelectArgs {
    /// The same choices, for the library.
    pub fn read_options(&self) -> ReadOptions {
        ReadOptions {
            conditions: self.conditions.clone(),
            since: self.since,
            until: self.until,
            failure_mode: self.failure_mode,
            ..ReadOptions::default()
        }
    }
}

/// Calls `read` with `options`, and shows on a terminal how many files it has read.
pub fn with_progress<T>(options: &ReadOptions, read: impl FnOnce(&ReadOptions) -> T) -> T {
    let counts = Arc::new(Progress::default());
    let options = ReadOptions {
        progress: Some(counts.clone()),
        ..options.clone()
    };
    let status = || {
        let [done, total] = [&counts.done, &counts.total].map(|count| count.load(Relaxed));
        format!("Reading the data: {done} of {total} files")
    };
    crate::report::progress::show(status, || read(&options))
}

/// Prints each note as a warning.
pub fn warn(notes: &[Note]) {
    for note in notes {
        eprintln!("warning: {note}");
    }
}

/// Prints an error, with the next step if it was caused by unusable coverage data.
pub fn explain(error: &anyhow::Error) {
    eprintln!("error: {error:#}");
    let help =
        |cause: &(dyn std::error::Error + 'static)| cause.downcast_ref::<covdata::Error>()?.help();
    if let Some(help) = error.chain().find_map(help) {
        eprintln!("help: {help}");
    }
}

fn condition(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((key, value)) if !key.trim().is_empty() => {
            Ok((key.trim().into(), value.trim().into()))
        }
        _ => Err("expected KEY=VALUE, such as env=prod"),
    }
}

/// Parses the value of `--failure-mode`.
pub fn failure_mode(text: &str) -> Result<FailureMode, &'static str> {
    match text {
        "any" => Ok(FailureMode::Any),
        "all" => Ok(FailureMode::All),
        _ => Err("expected `any` or `all`"),
    }
}

/// Unix nanoseconds. Times without an offset are in UTC, and a bare date is at `time_of_day`.
fn time(text: &str, time_of_day: Time) -> Result<u64, &'static str> {
    let in_utc = |civil: DateTime| TimeZone::UTC.to_timestamp(civil).ok();
    let instant = if let Some(seconds) = text.strip_prefix('@') {
        seconds
            .parse()
            .ok()
            .and_then(|seconds| Timestamp::from_second(seconds).ok())
    } else if let Ok(instant) = text.parse() {
        Some(instant)
    } else if let Ok(date) = Date::strptime("%Y-%m-%d", text) {
        in_utc(date.to_datetime(time_of_day))
    } else if let Ok(age) = text.parse::<Span>() {
        let now = Timestamp::now().to_zoned_datetime(TimeZone::UTC);
        now.checked_sub(age.abs()).ok().map(|then| then.timestamp())
    } else {
        text.parse().ok().and_then(in_utc)
    };
    let instant = instant.ok_or(
        "expected a date (2026-03-01), a time (2026-03-01T12:00Z), an age (90m, 7d) or @SECONDS",
    )?;
    Ok(instant.as_nanosecond().clamp(0, u64::MAX.into()) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: u64 = 1_000_000_000;

    #[test]
    fn each_way_to_write_a_time() {
        let noon = (86_400 + 12 * 3600) * SECOND;
        for text in [
            "1970-01-02T12:00Z",
            "1970-01-02T13:00+01:00",
            "1970-01-02 12:00",
            "@129600",
        ] {
            assert_eq!(time(text, Time::MAX), Ok(noon), "{text}");
        }
        assert_eq!(time("1970-01-02", Time::MIN), Ok(86_400 * SECOND));
        assert_eq!(time("1970-01-02", Time::MAX), Ok(2 * 86_400 * SECOND - 1));
        let week = time("0s", Time::MIN).unwrap() - time("7d", Time::MIN).unwrap();
        assert!(week.abs_diff(7 * 86_400 * SECOND) < 60 * SECOND);
        assert!(time("last week", Time::MIN).is_err());
    }
}
