//! The formats that make one document each.

use super::args::FormatArgs;
use cover_report::export::{Detail, cobertura, codecov, go_profile, json, lcov, markdown};
use cover_report::gate::Failure;
use cover_report::model::Report;
use cover_report::terminal::{self, Screen};
use std::io::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Text,
    Lcov,
    Cobertura,
    Codecov,
    Json,
    GoProfile,
    Markdown,
}

/// Everything that a format may draw on.
pub(super) struct Contents<'a> {
    pub report: &'a Report,
    pub failures: &'a [Failure],
    pub detail: Detail,
}

impl Format {
    pub fn chosen(args: &FormatArgs) -> Vec<Self> {
        let flags = [
            (args.text, Self::Text),
            (args.lcov, Self::Lcov),
            (args.cobertura, Self::Cobertura),
            (args.codecov, Self::Codecov),
            (args.json, Self::Json),
            (args.go_profile, Self::GoProfile),
            (args.markdown, Self::Markdown),
        ];
        flags
            .into_iter()
            .filter_map(|(on, format)| on.then_some(format))
            .collect()
    }

    /// Its name under `--output-dir`.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Text => "coverage.txt",
            Self::Lcov => "lcov.info",
            Self::Cobertura => "cobertura.xml",
            Self::Codecov => "codecov.json",
            Self::Json => "coverage.json",
            Self::GoProfile => "coverage.out",
            Self::Markdown => "coverage.md",
        }
    }

    /// Whether it can mark a file as stale. Readers of the others would colour the wrong lines.
    pub fn can_mark_stale(self) -> bool {
        matches!(self, Self::Text | Self::Json | Self::Markdown)
    }

    pub fn write(
        self,
        contents: &Contents,
        screen: &Screen,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let &Contents {
            report,
            failures,
            detail,
        } = contents;
        match self {
            Self::Text => terminal::write_text(report, screen, out),
            Self::Lcov => lcov::write(report, detail, out),
            Self::Cobertura => cobertura::write(report, detail, out),
            Self::Codecov => codecov::write(report, out),
            Self::Json => json::write(report, failures, detail, out),
            Self::GoProfile => go_profile::write(report, out),
            Self::Markdown => markdown::write(report, failures, out),
        }
    }
}
