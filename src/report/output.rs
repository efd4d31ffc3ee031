//! Sends each report where the flags say.

use super::format::{Contents, Format};
use super::{Context, Html, ReportArgs, progress};
use anstream::{AutoStream, ColorChoice};
use anyhow::{Context as _, Result, bail};
use covdata::Data;
use cover_report::export::github;
use cover_report::model::{Changes, Report, SkipKind, Source};
use cover_report::terminal::{self, Screen};
use cover_report::words;
use std::env;
use std::ffi::OsStr;
use std::io::{self, BufWriter, Write};

/// Colours reports as Cargo colours its own output, given the value of its `--color`.
pub fn follow_cargo_colour(flag: Option<&OsStr>) {
    let choice = flag
        .map(OsStr::to_owned)
        .or_else(|| env::var_os("CARGO_TERM_COLOR"));
    match choice.as_ref().and_then(|choice| choice.to_str()) {
        Some("always") => ColorChoice::Always.write_global(),
        Some("never") => ColorChoice::Never.write_global(),
        _ => {}
    }
}

/// Refuses, before anything is written, the exports that could not say a file is stale.
pub(super) fn refuse_stale(args: &ReportArgs, report: &Report) -> Result<()> {
    let stale = report
        .listed_files()
        .filter(|file| matches!(file.source, Source::Stale));
    let stale = words::few(stale.map(|file| words::printable(&file.path).into()), 5);
    let marked = Format::chosen(&args.formats)
        .into_iter()
        .all(Format::can_mark_stale);
    if !stale.is_empty() && (!marked || args.formats.github) {
        bail!(
            "the data is stale for {}: the source has changed since it was measured, so this export \
             would mark the wrong lines\nhelp: run the tests again, or report on the measured commit with \
             --revision COMMIT",
            stale.join(", ")
        );
    }
    Ok(())
}

/// Writes the formats that go to files.
pub(super) fn write_files(
    args: &ReportArgs,
    context: &Context,
    contents: &Contents,
    data: &Data,
) -> Result<()> {
    let output = &args.output;
    let plain = Screen {
        width: None,
        colour: false,
        watermarks: output.coverage_watermark,
    };
    for format in Format::chosen(&args.formats) {
        if let Some(path) = args.destination(format) {
            let write =
                || covdata::write_atomically(&path, |out| format.write(contents, &plain, out));
            progress::show(|| "Writing the report".into(), write)?;
            eprintln!("Report saved to {}", path.display());
        }
    }
    if args.html() {
        let html = Html {
            root: &context.workspace_root,
            output_dir: output
                .output_dir
                .as_ref()
                .unwrap_or(&context.default_output_dir),
            watermarks: plain.watermarks,
            open: args.formats.open,
        };
        html.write(contents.report, data, None)?;
    }
    Ok(())
}

/// Prints the export that has no file, or else the table; then the lists.
pub(super) fn print(
    args: &ReportArgs,
    contents: &Contents,
    since_last_run: Option<&Changes>,
) -> Result<()> {
    let report = contents.report;
    if let Some(location) = &args.per_test.tests_for {
        return super::per_test::print(location, report);
    }
    let screen = |stream_choice, size: Option<(terminal_size::Width, _)>| Screen {
        width: size.map(|(width, _)| width.0.into()),
        colour: stream_choice != ColorChoice::Never,
        watermarks: args.output.coverage_watermark,
    };
    let stdout = screen(
        AutoStream::choice(&io::stdout()),
        terminal_size::terminal_size_of(io::stdout()),
    );
    if let Some(format) = args.format_on_stdout() {
        write_to(io::stdout().lock(), |out| {
            format.write(contents, &stdout, out)
        })?;
        let stderr = screen(AutoStream::choice(&io::stderr()), None);
        return write_to(io::stderr().lock(), |out| {
            write_lists(args, report, &stderr, out)
        });
    }
    write_to(io::stdout().lock(), |out| {
        terminal::write_table(report, args.output.by, &stdout, out)?;
        if let Some(changes) = since_last_run {
            terminal::write_since_last_run(report, changes, out)?;
        }
        write_lists(args, report, &stdout, out)?;
        if args.formats.github {
            github::write(report, contents.failures, out)?;
        }
        Ok(())
    })
}

fn write_lists(
    args: &ReportArgs,
    report: &Report,
    screen: &Screen,
    out: &mut dyn Write,
) -> io::Result<()> {
    let output = &args.output;
    terminal::write_not_measured(report, output.show_not_measured, out)?;
    terminal::write_left_out(report, output.show_left_out, out)?;
    if output.show_not_compiled {
        let kinds = [SkipKind::NotCompiled, SkipKind::OtherTarget];
        let places: usize = kinds
            .iter()
            .map(|&kind| report.skips_of(kind).count())
            .sum();
        writeln!(
            out,
            "Not compiled by any build, and in no total: {}",
            words::count(places as u64, "places")
        )?;
        terminal::write_skips(report, &kinds, places, out)?;
    }
    if output.show_missing_lines {
        terminal::write_missing_lines(report, out)?;
    }
    // What the export on stdout holds itself is not repeated.
    let export = args.format_on_stdout();
    if output.gaps && export != Some(Format::Json) {
        terminal::write_gaps(report, screen, out)?;
    }
    if matches!(export, Some(Format::Json | Format::Markdown)) {
        return Ok(());
    }
    if let Some(changes) = &report.baseline {
        terminal::write_baseline(report, changes, screen, out)?;
    }
    report
        .patch
        .iter()
        .try_for_each(|patch| terminal::write_patch(patch, screen, out))
}

/// Prints a report. A reader that stops early has all that it wants, and the gates still decide the status.
pub fn write_to(
    stream: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, stream);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot print the report"),
    }
}
