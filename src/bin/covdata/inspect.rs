//! The commands that say what some data or a binary is.

use anyhow::Result;
use cargo_cover::input::{InputArgs, warn};
use cargo_cover::report::write_to;
use covdata::{ReadOptions, RunEntry};
use cover_report::words::{count, printable};
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const COLUMNS: [&str; 9] = [
    "run", "state", "mode", "program", "commit", "start", "end", "host", "labels",
];

#[derive(clap::Args)]
pub struct RunsArgs {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// Directories, bundles or binaries
    #[arg(value_name = "PATH", required_unless_present = "inputs")]
    paths: Vec<PathBuf>,
    /// The same, as for the other commands
    #[arg(short, long = "input", value_name = "DIR,...", value_delimiter = ',')]
    inputs: Vec<PathBuf>,
}

pub fn runs(args: &RunsArgs) -> Result<()> {
    let (entries, notes) = covdata::runs(&args.input.inputs, &args.input.select.read_options())?;
    warn(&notes);
    write_to(io::stdout(), |out| {
        if args.json {
            serde_json::to_writer(&mut *out, &entries.iter().map(as_json).collect::<Vec<_>>())?;
            return writeln!(out);
        }
        let rows: Vec<_> = [COLUMNS.map(str::to_uppercase)]
            .into_iter()
            .chain(entries.iter().map(as_row))
            .collect();
        let width = |column: usize| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<_> = (0..COLUMNS.len()).map(width).collect();
        rows.iter().try_for_each(|row| {
            let line: String = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| format!("{cell:width$}  "))
                .collect();
            writeln!(out, "{}", line.trim_end())
        })
    })
}

fn time(nanoseconds: Option<u64>) -> Option<String> {
    Some(format!(
        "{:.0}",
        jiff::Timestamp::from_nanosecond(nanoseconds?.into()).ok()?
    ))
}

fn as_json(entry: &RunEntry) -> serde_json::Value {
    let runs = &entry.runs;
    serde_json::json!({
        "id": entry.id, "runs": runs.count, "finished": runs.unfinished == 0, "mode": entry.mode.name(),
        "programs": runs.programs, "commits": runs.commits, "hosts": runs.hosts, "labels": runs.labels,
        "start": time(runs.start), "end": time(runs.end.filter(|_| entry.has_end)),
    })
}

fn as_row(entry: &RunEntry) -> [String; 9] {
    let runs = &entry.runs;
    let list =
        |items: &BTreeSet<String>| Vec::from_iter(items.iter().map(String::as_str)).join(",");
    let labels: Vec<_> = runs
        .labels
        .iter()
        .map(|(key, values)| format!("{key}={}", list(values)))
        .collect();
    let cells = [
        entry
            .id
            .as_ref()
            .map_or_else(|| count(runs.count, "runs"), |id| id[..12].to_owned()),
        if runs.unfinished == 0 {
            "finished"
        } else {
            "unfinished"
        }
        .to_owned(),
        entry.mode.name().to_owned(),
        list(&runs.programs),
        list(&runs.commits),
        time(runs.start).unwrap_or_default(),
        time(runs.end.filter(|_| entry.has_end)).unwrap_or_default(),
        list(&runs.hosts),
        labels.join(","),
    ];
    cells.map(|cell| {
        if cell.is_empty() {
            "-".to_owned()
        } else {
            printable(&cell).into_owned()
        }
    })
}

/// The status is 1 if any file is unusable, there is no data, or a binary is not instrumented.
pub fn verify(args: &VerifyArgs) -> Result<ExitCode> {
    let (data, binaries): (Vec<_>, Vec<_>) = args
        .paths
        .iter()
        .chain(&args.inputs)
        .cloned()
        .partition(|path| covdata::is_data(path));
    let mut is_sound = data.is_empty() || verify_data(&data)?;
    for binary in binaries {
        is_sound &= verify_binary(&binary)?;
    }
    Ok(if is_sound {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn verify_data(inputs: &[PathBuf]) -> Result<bool> {
    let found = covdata::verify(inputs, &ReadOptions::default())?;
    warn(&found.notes);
    write_to(io::stdout(), |out| {
        found
            .problems
            .iter()
            .try_for_each(|problem| writeln!(out, "{}", printable(&problem.to_string())))?;
        let [files, runs] = [
            count(found.files as u64, "files"),
            count(found.runs.count, "runs"),
        ];
        writeln!(
            out,
            "{files}, {runs} ({} unfinished), {} unusable",
            found.runs.unfinished,
            found.problems.len()
        )
    })?;
    Ok(found.problems.is_empty() && found.files > 0)
}

fn verify_binary(binary: &Path) -> Result<bool> {
    let markers = covdata::markers(binary)?;
    write_to(io::stdout(), |out| {
        let verdict = if markers.is_empty() {
            "not instrumented; `cargo cover build` makes one that is"
        } else {
            "instrumented"
        };
        writeln!(out, "{}: {verdict}", binary.display())?;
        markers.iter().try_for_each(|marker| {
            let commit = marker.commit.as_deref().unwrap_or("unknown");
            writeln!(
                out,
                "  {}: {} mode, commit {}",
                printable(&marker.package),
                marker.mode.name(),
                printable(commit)
            )
        })
    })?;
    Ok(!markers.is_empty())
}
