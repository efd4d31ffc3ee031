//! Prints the lines of a test run as libtest does, in either of its formats.

use super::harness_args::HarnessArgs;
use std::io::{Stdout, Write};

const GREEN: &str = "\x1b[32m";
const RED: &str = "\x1b[31m";
const YELLOW: &str = "\x1b[33m";
const RESET: &str = "\x1b[0m";
/// How many marks libtest puts on a line.
const COLUMNS: usize = 87;

pub(super) struct Progress {
    out: anstream::AutoStream<Stdout>,
    is_terse: bool,
    /// The marks on the current line.
    column: usize,
}

impl Progress {
    pub fn new(args: &HarnessArgs) -> Self {
        Self {
            out: anstream::AutoStream::new(std::io::stdout(), args.color),
            is_terse: args.is_terse,
            column: 0,
        }
    }

    /// Prints whole lines of libtest's `pretty` format, among which is what the tests printed.
    pub fn print(&mut self, lines: &[u8]) {
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            // The tests must run to the end even if no one reads on.
            _ = match str::from_utf8(line)
                .ok()
                .and_then(|line| self.restyle(line))
            {
                Some(line) => self
                    .out
                    .write_all(line.as_bytes())
                    .and_then(|()| self.out.flush()),
                None => self
                    .end_marks()
                    .and_then(|()| std::io::stdout().write_all(line)),
            };
        }
    }

    fn end_marks(&mut self) -> std::io::Result<()> {
        self.out.write_all(if std::mem::take(&mut self.column) > 0 {
            b"\n"
        } else {
            b""
        })
    }

    /// The line in colour, or its mark, if it has a verdict.
    fn restyle(&mut self, line: &str) -> Option<String> {
        let separator = if line.starts_with("test result: ") {
            ": "
        } else {
            " ... "
        };
        let (subject, verdict) = line.strip_prefix("test ")?.split_once(separator)?;
        let styles = [
            ("ok", GREEN, "."),
            ("ignored", YELLOW, "i"),
            ("FAILED", RED, "F"),
        ];
        let (word, color, mark) = styles
            .into_iter()
            .find(|(word, ..)| verdict.starts_with(word))?;
        let rest = &verdict[word.len()..];
        if !self.is_terse || subject == "result" || !rest.starts_with(['\n', '\r', ',']) {
            return Some(format!(
                "test {subject}{separator}{color}{word}{RESET}{rest}"
            ));
        }
        self.column = (self.column + 1) % COLUMNS;
        Some(format!(
            "{color}{mark}{RESET}{}",
            if self.column == 0 { "\n" } else { "" }
        ))
    }
}
