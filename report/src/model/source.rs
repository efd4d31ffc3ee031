//! The text of a source file.

use super::{Position, Span};
use covdata::SourceHash;

/// What became of a measured file's text.
#[derive(Clone, Debug)]
pub enum Source {
    /// It is as it was when it was measured.
    Current(SourceText),
    /// It has changed, so the measured positions do not apply to it.
    Stale,
    /// It could not be read, for this reason.
    Missing(String),
}

impl Source {
    /// The text, if the measured positions apply to it.
    pub fn text(&self) -> Option<&SourceText> {
        match self {
            Self::Current(text) => Some(text),
            Self::Stale | Self::Missing(_) => None,
        }
    }

    /// Why there is no text, in words that can follow the file's name.
    pub fn problem(&self) -> Option<String> {
        match self {
            Self::Current(_) => None,
            Self::Stale => Some("is stale: it has changed since it was measured".into()),
            Self::Missing(reason) => Some(format!("cannot be read: {reason}")),
        }
    }
}

/// Source text without a byte order mark and with LF for CRLF. No position makes it panic.
#[derive(Clone, Debug)]
pub struct SourceText {
    text: String,
    line_starts: Vec<usize>,
    hash: SourceHash,
}

impl SourceText {
    /// The most characters of code that [`SourceText::quote`] gives.
    const QUOTE_LENGTH: usize = 60;

    /// The most bytes that [`SourceText::excerpt`] gives.
    const EXCERPT_LENGTH: usize = 200;

    /// Normalises and indexes `text`.
    pub fn new(mut text: String) -> Self {
        let hash = SourceHash::of(&text);
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n");
        }
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1);
        let starts = std::iter::once(0).chain(after_newlines);
        let line_starts = starts.filter(|&start| start < text.len()).collect();
        Self {
            text,
            line_starts,
            hash,
        }
    }

    /// Identifies the text as the data does.
    pub fn hash(&self) -> SourceHash {
        self.hash
    }

    /// All of it.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The number of the last line.
    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// The line with this number, without its newline; empty if there is none.
    pub fn line(&self, number: u32) -> &str {
        let start = self.line_start(number);
        let line = &self.text[start..self.line_start(number.saturating_add(1)).max(start)];
        line.strip_suffix('\n').unwrap_or(line)
    }

    /// The same line, cut short if it is too long to show.
    pub fn excerpt(&self, number: u32) -> &str {
        let line = self.line(number);
        &line[..line.floor_char_boundary(Self::EXCERPT_LENGTH)]
    }

    /// Each line with its number.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        (1..).zip(self.text.split_terminator('\n'))
    }

    /// The byte offset of `position` in [`SourceText::as_str`], kept within its line.
    pub fn offset(&self, position: Position) -> usize {
        let line_end = self.line_start(position.line.saturating_add(1));
        let offset = self.line_start(position.line) + position.column.saturating_sub(1) as usize;
        self.text.floor_char_boundary(offset.min(line_end))
    }

    /// The text of `span`.
    pub fn slice(&self, span: Span) -> &str {
        let range = self.offset(span.start)..self.offset(span.end);
        self.text.get(range).unwrap_or_default()
    }

    /// The text of `span` on one line, cut short if it is long.
    pub fn quote(&self, span: Span) -> String {
        let words = self.slice(span).split_whitespace();
        let mut characters = words
            .flat_map(|word| " ".chars().chain(word.chars()))
            .skip(1);
        let mut quote: String = characters.by_ref().take(Self::QUOTE_LENGTH).collect();
        if characters.next().is_some() {
            quote.push('…');
        }
        quote
    }

    /// The byte offset of a line in [`SourceText::as_str`]; its length if there is no such line.
    pub(crate) fn line_start(&self, number: u32) -> usize {
        let start = self.line_starts.get((number as usize).wrapping_sub(1));
        start.copied().unwrap_or(self.text.len())
    }
}
