//! Reads the JSON lines that rustc writes to stderr.

use serde::Deserialize;
use std::path::PathBuf;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message {
    /// For a notice that a file is ready, its kind.
    pub emit: Option<String>,
    level: String,
    pub rendered: Option<String>,
    spans: Vec<Span>,
    children: Vec<Message>,
}

#[derive(Deserialize)]
struct Span {
    file_name: PathBuf,
    line_start: u32,
    is_primary: bool,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

impl Message {
    /// Anything that is not JSON is a message of no kind.
    pub fn parse(line: &[u8]) -> Self {
        serde_json::from_slice(line).unwrap_or_default()
    }

    pub fn is_error(&self) -> bool {
        self.level.starts_with("error")
    }

    /// The files and lines that it points at, the most direct first. Probes add no lines, so
    /// these hold for the user's text too.
    pub fn places(&self) -> Vec<(&PathBuf, u32)> {
        let mut spans: Vec<_> = self
            .spans
            .iter()
            .chain(self.children.iter().flat_map(|child| &child.spans))
            .collect();
        spans.sort_by_key(|span| !span.is_primary);
        let with_callers = |span| {
            std::iter::successors(Some(span), |span: &&Span| {
                span.expansion.as_ref().map(|it| &it.span)
            })
        };
        spans
            .into_iter()
            .flat_map(with_callers)
            .map(|span| (&span.file_name, span.line_start))
            .collect()
    }
}

/// A warning in rustc's form, which Cargo shows now and again whenever the crate is fresh.
pub(super) fn warning(text: &str) -> String {
    let rendered = format!("warning: {text}\n\n");
    let message = serde_json::json!({
        "$message_type": "diagnostic", "message": text, "code": null, "level": "warning",
        "spans": [], "children": [], "rendered": rendered,
    });
    format!("{message}\n")
}
