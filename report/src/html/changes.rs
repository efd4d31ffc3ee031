//! Patch coverage, and what was gained and lost against a baseline.

use super::Site;
use super::listing::Listing;
use super::names::FilePages;
use crate::model::{FileChange, LineRange, PatchFile, PatchState, Ratio, line_ranges};
use askama::Template;
use askama::filters::HtmlSafe;
use std::cmp::Reverse;

/// The lines shown on each side of an uncovered one.
const CONTEXT: u32 = 2;
/// The most ranges of lines in one list.
const MAX_RANGES: usize = 40;
/// The most lines of excerpts for each file that a section may list.
const LINES_PER_FILE: usize = 10;

/// The sections on the patch and on the baseline; empty without either.
#[derive(Template)]
#[template(path = "changes.html")]
pub struct Section<'a> {
    site: &'a Site<'a>,
    /// The changed files with a line that did not run, worst first.
    patched: Vec<Patched<'a>>,
    /// Those that lost the most come first.
    compared: Vec<&'a FileChange>,
    /// The most files to list.
    limit: usize,
    /// Whether some uncovered lines are in no excerpt for lack of room.
    out_of_room: bool,
}

impl HtmlSafe for Section<'_> {}

struct Patched<'a> {
    patch: &'a PatchFile,
    pages: FilePages,
    /// Present if there are excerpts.
    listing: Option<Listing<'a>>,
    excerpts: Vec<LineRange>,
}

impl<'a> Section<'a> {
    pub fn new(site: &'a Site<'a>, limit: usize) -> Self {
        let report = site.report;
        let mut files: Vec<_> = report.patch.iter().flat_map(|patch| &patch.files).collect();
        files.retain(|file| file.lines.iter().any(|line| line.state != PatchState::Hit));
        files.sort_by_key(|file| Reverse(file.ratio().missed()));
        let mut room = limit * LINES_PER_FILE;
        let patched = files
            .into_iter()
            .map(|patch| Patched::new(site, patch, &mut room))
            .collect();

        let mut compared: Vec<_> = report
            .baseline
            .iter()
            .flat_map(|changes| &changes.files)
            .collect();
        compared.sort_by_key(|change| Reverse((change.lost.len(), change.new_missed.len())));
        Self {
            site,
            patched,
            compared,
            limit,
            out_of_room: room == 0,
        }
    }

    /// Whether the page of changes has more than this.
    fn is_shortened(&self) -> bool {
        let is_cut = self.out_of_room || self.patched.len().max(self.compared.len()) > self.limit;
        is_cut && self.limit < super::PAGE_ROWS
    }
}

impl<'a> Patched<'a> {
    /// Takes the lines of its excerpts out of `room`.
    fn new(site: &'a Site<'a>, patch: &'a PatchFile, room: &mut usize) -> Self {
        let file = site.report.file(&patch.path);
        let end = file
            .and_then(|file| file.source.text())
            .map_or(0, |text| text.line_count());
        let mut shown: Vec<u32> = (patch.uncovered())
            .flat_map(|line| {
                line.number.saturating_sub(CONTEXT).max(1)
                    ..=end.min(line.number.saturating_add(CONTEXT))
            })
            .collect();
        shown.sort_unstable();
        shown.dedup();
        shown.truncate(*room);
        *room -= shown.len();
        Self {
            patch,
            pages: FilePages::new(&patch.path),
            listing: file
                .filter(|_| !shown.is_empty())
                .and_then(|file| Listing::new(site.report, file)),
            excerpts: line_ranges(shown),
        }
    }

    /// The lines that did not run, under what is known of them.
    fn by_state(&self) -> Vec<(String, Vec<LineRange>)> {
        let mut groups = Vec::<(String, Vec<LineRange>)>::new();
        for run in self.patch.lines.chunk_by(|a, b| a.state == b.state) {
            if run[0].state == PatchState::Hit {
                continue;
            }
            let (words, ranges) = (
                run[0].state.words(),
                line_ranges(run.iter().map(|line| line.number)),
            );
            match groups.iter_mut().find(|(known, _)| *known == words) {
                Some((_, known)) => known.extend(ranges),
                None => groups.push((words, ranges)),
            }
        }
        groups
    }
}

/// A file's changes in the order of the table's columns.
fn columns(change: &FileChange) -> [Vec<LineRange>; 4] {
    [
        &change.lost,
        &change.new_missed,
        &change.gained,
        &change.new_hit,
    ]
    .map(|lines| line_ranges(lines.iter().copied()))
}

/// The change in percentage points.
fn difference(before: Ratio, now: Ratio) -> String {
    let both = before.percent().zip(now.percent());
    both.map_or("-".into(), |(before, now)| {
        crate::words::points(now - before)
    })
}
