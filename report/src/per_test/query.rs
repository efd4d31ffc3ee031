//! `--tests-for FILE:LINE`.

use crate::model::{File, Report, Span};
use covdata::Test;
use std::str::FromStr;

/// A line of a file, as a user types it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file's path, or the end of it.
    pub path: String,
    /// Counted from 1.
    pub line: u32,
}

impl FromStr for Location {
    type Err = &'static str;

    /// Reads `FILE:LINE`, or `FILE:LINE:COLUMN` as compilers and panics print it.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        fn split(text: &str) -> Option<(&str, u32)> {
            let (path, number) = text.rsplit_once(':')?;
            Some((path, number.parse().ok().filter(|&number| number > 0)?))
        }
        let last = split(text).ok_or("expected FILE:LINE, such as src/lib.rs:12")?;
        let (path, line) = split(last.0).unwrap_or(last);
        let path = path.replace(std::path::MAIN_SEPARATOR, "/");
        Ok(Self {
            path: path.trim_start_matches("./").into(),
            line,
        })
    }
}

/// Why a location has no answer.
#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    /// No run is credited to a test.
    #[error("the data do not say which test ran what; record them with `cargo cover --per-test`")]
    NoTests,
    /// The path is that of no file.
    #[error("the report has no file {0}; give its path as the summary table shows it")]
    NoFile(String),
    /// The path is the end of several.
    #[error("{0} could be any of {1}; give more of the path")]
    Ambiguous(String, String),
    /// The file has changed, so its line numbers are not those of the data.
    #[error("{0} is stale: it has changed since it was measured; run the tests again")]
    Stale(String),
    /// The line is in no measured function.
    #[error("{0}:{1} is not measured code; choose a line of a function that the report covers")]
    NoCode(String, u32),
}

/// The tests that ran a line.
#[derive(Debug)]
pub struct Answer<'a> {
    /// The file.
    pub file: &'a File,
    /// The line that was asked for or, if none begins there, that of the statement which holds it.
    pub line: u32,
    /// Sorted.
    pub tests: Vec<&'a Test>,
}

impl Location {
    /// Looks this line up in `report`.
    pub fn answer<'a>(&self, report: &'a Report) -> Result<Answer<'a>, QueryError> {
        let index = report.tests.as_ref().ok_or(QueryError::NoTests)?;
        let file = self.file(report)?;
        if matches!(file.source, crate::model::Source::Stale) {
            return Err(QueryError::Stale(file.path.clone()));
        }
        let line = coverable_line(file, self.line);
        let line = line.ok_or_else(|| QueryError::NoCode(file.path.clone(), self.line))?;
        Ok(Answer {
            file,
            line,
            tests: index.of_line(file, line),
        })
    }

    fn file<'a>(&self, report: &'a Report) -> Result<&'a File, QueryError> {
        let ends_with = |long: &str, short: &str| {
            long.strip_suffix(short)
                .is_some_and(|rest| rest.ends_with('/'))
        };
        let files = || report.files.iter();
        let exact = (report.file(&self.path))
            .or_else(|| files().find(|file| file.recorded_path == self.path));
        // An absolute path ends with the file's own.
        let holders = files().filter(|file| ends_with(&self.path, &file.path));
        let absolute = std::path::Path::new(&self.path).is_absolute();
        let holder = holders
            .filter(|_| absolute)
            .max_by_key(|file| file.path.len());
        if let Some(file) = exact.or(holder) {
            return Ok(file);
        }
        match files()
            .filter(|file| ends_with(&file.path, &self.path))
            .collect::<Vec<_>>()[..]
        {
            [] => Err(QueryError::NoFile(self.path.clone())),
            [file] => Ok(file),
            ref several => {
                let paths: Vec<_> = several.iter().map(|file| &*file.path).collect();
                Err(QueryError::Ambiguous(self.path.clone(), paths.join(", ")))
            }
        }
    }
}

/// `line` if it is coverable, else the start of the statement that holds it or, for a signature,
/// of the function's first statement.
fn coverable_line(file: &File, line: u32) -> Option<u32> {
    let holds = |span: Span| (span.start.line..=span.end.line).contains(&line);
    if file.line(line).is_some() {
        return Some(line);
    }
    if file.skips.iter().any(|skip| holds(skip.span)) {
        return None;
    }
    let function = file
        .functions
        .iter()
        .rfind(|function| holds(function.span))?;
    let holder = function.regions.iter().rfind(|region| holds(region.span));
    let first = function
        .regions
        .first()
        .filter(|first| line < first.span.start.line);
    Some(holder.or(first)?.span.start.line)
}
