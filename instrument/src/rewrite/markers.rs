//! Exclusion comments in the spellings of lcov, gcovr and grcov.

use super::source::Source;
use std::ops::RangeInclusive;

const TOOLS: [&str; 5] = [
    "LCOV_EXCL_",
    "GRCOV_EXCL_",
    "GCOVR_EXCL_",
    "GCOV_EXCL_",
    "LCOV_UNREACHABLE_",
];

/// Ranges of lines, each with the marker that began it.
#[derive(Default)]
struct Ranges {
    closed: Vec<(RangeInclusive<u32>, String)>,
    open: Option<(u32, String)>,
}

impl Ranges {
    fn add(&mut self, command: &str, line: u32, marker: &str) {
        match command {
            "LINE" if self.open.is_none() => self.closed.push((line..=line, marker.to_owned())),
            "START" => _ = self.open.get_or_insert((line, marker.to_owned())),
            "STOP" | "END" => self.closed.extend(
                self.open
                    .take()
                    .map(|(first, marker)| (first..=line, marker)),
            ),
            _ => {}
        }
    }

    /// A range that is never closed runs to the end of the file, as in lcov.
    fn find(&self, line: u32) -> Option<&str> {
        let index = self
            .closed
            .partition_point(|(lines, _)| *lines.end() < line);
        let closed = self
            .closed
            .get(index)
            .filter(|(lines, _)| lines.contains(&line));
        let open = self.open.as_ref().filter(|(first, _)| *first <= line);
        closed
            .map(|(_, marker)| marker)
            .or(open.map(|(_, marker)| marker))
            .map(String::as_str)
    }
}

#[derive(Default)]
pub(super) struct Markers {
    lines: Ranges,
    branches: Ranges,
    functions: Ranges,
}

impl Markers {
    pub fn find(source: &Source) -> Self {
        let mut markers = Self::default();
        for comment in &source.comments {
            let text = &source.text[comment.clone()];
            // Documentation may well mention a marker.
            let is_doc = ["///", "//!", "/**", "/*!"]
                .iter()
                .any(|start| text.starts_with(start));
            if is_doc || !(text.contains("COV") || text.contains("cov-")) {
                continue;
            }
            for (line, text) in (source.line(comment.start)..).zip(text.lines()) {
                let words =
                    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
                words.for_each(|word| markers.add(word, line));
            }
        }
        markers
    }

    fn add(&mut self, marker: &str, line: u32) {
        let upper = marker.to_ascii_uppercase().replace('-', "_");
        let Some(command) = TOOLS.iter().find_map(|tool| upper.strip_prefix(tool)) else {
            return;
        };
        match command.strip_prefix("BR_") {
            Some(command) => self.branches.add(command, line, marker),
            None if command == "FUNCTION" => self.functions.add("LINE", line, marker),
            None => self.lines.add(command, line, marker),
        }
    }

    pub fn excluding_line(&self, line: u32) -> Option<&str> {
        self.lines.find(line)
    }

    pub fn excludes_branch(&self, line: u32) -> bool {
        self.lines.find(line).or(self.branches.find(line)).is_some()
    }

    pub fn excluding_function(&self, first: u32, last: u32) -> Option<&str> {
        let whole = || {
            self.lines
                .find(first)
                .filter(|_| (first..=last).all(|line| self.lines.find(line).is_some()))
        };
        self.functions.find(first).or_else(whole)
    }
}
