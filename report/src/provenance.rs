//! Where data came from, in words.

use covdata::Runs;
use jiff::Timestamp;
use std::fmt::Display;

/// The most values of one kind that are spelled out.
const MAX_VALUES: usize = 8;

/// A time in Unix nanoseconds, to the second, such as `2026-03-01T12:00:00Z`.
pub fn time(nanoseconds: u64) -> String {
    let seconds = (nanoseconds / 1_000_000_000) as i64;
    Timestamp::from_second(seconds)
        .unwrap_or(Timestamp::MAX)
        .to_string()
}

/// The first few of `values`, and how many more there are.
pub fn few<T: Display>(values: impl IntoIterator<Item = T>) -> String {
    let texts = values.into_iter().map(|value| value.to_string());
    crate::words::few(texts, MAX_VALUES).join(", ")
}

/// What is known of `runs`, as names and values.
pub fn of_runs(runs: &Runs) -> Vec<(&'static str, String)> {
    let count = match runs.unfinished {
        0 => runs.count.to_string(),
        unfinished => format!("{} ({unfinished} still running or killed)", runs.count),
    };
    let period = runs
        .start
        .zip(runs.end)
        .map(|(start, end)| format!("{} to {}", time(start), time(end)));
    let labels = runs
        .labels
        .iter()
        .flat_map(|(key, values)| values.iter().map(move |value| format!("{key}={value}")));
    let mut facts = vec![
        ("Runs", count),
        ("Period", period.unwrap_or_default()),
        ("Programs", few(&runs.programs)),
        ("Commits", few(&runs.commits)),
        ("Labels", few(labels)),
    ];
    facts.retain(|(_, value)| !value.is_empty());
    facts
}
