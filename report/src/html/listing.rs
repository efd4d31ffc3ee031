//! A file's lines, each with its state and the notes that explain it.

use super::names::FilePages;
use super::paint::Painted;
use super::sentence::Sentence;
use crate::mcdc::Verdict;
use crate::model::{File, LineRange, Mode, Report, Skip, SkipKind, line_ranges};
use crate::words::skip_kind;
use askama::Template;
use askama::filters::HtmlSafe;
use std::collections::BTreeMap;
use std::fmt;

/// The most bytes of code and note that share a line.
const ROOM_IN_LINE: usize = 100;

/// How a line is drawn. Each state has a symbol, so none depends on colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Hit,
    Partial,
    Missed,
    /// Test code, excluded code, or code that was not compiled.
    Skipped,
    NotMeasured,
}

impl State {
    pub const ALL: [Self; 5] = [
        Self::Hit,
        Self::Partial,
        Self::Missed,
        Self::Skipped,
        Self::NotMeasured,
    ];

    /// Its class, its symbol, its name in the legend and the key that switches it.
    fn look(self) -> (&'static str, &'static str, &'static str, char) {
        match self {
            Self::Hit => ("hit", "✓", "ran", 'r'),
            Self::Partial => ("partial", "◐", "ran in part", 'p'),
            Self::Missed => ("miss", "✗", "missed", 'm'),
            Self::Skipped => ("skip", "–", "left out", 'x'),
            Self::NotMeasured => ("unknown", "?", "not measured", 'n'),
        }
    }

    pub fn class(self) -> &'static str {
        self.look().0
    }

    pub fn symbol(self) -> &'static str {
        self.look().1
    }

    pub fn label(self) -> &'static str {
        self.look().2
    }

    pub fn key(self) -> char {
        self.look().3
    }

    pub fn is_gap(self) -> bool {
        matches!(self, Self::Partial | Self::Missed)
    }
}

/// What is drawn beside a line.
#[derive(Clone, Copy, Default)]
pub struct Gutter {
    pub state: Option<State>,
    /// Whether the line counts in the figures, or would but for a skip.
    pub is_code: bool,
    /// How often it ran, in count mode.
    pub count: Option<Count>,
    /// From 1 to 4 by its count against the file's largest, or 0.
    heat: u32,
    changed: bool,
    /// Whether a block of missed code begins here.
    stop: bool,
    /// The number of its set of tests.
    pub tests: Option<u32>,
}

impl Gutter {
    /// The symbol of its state, unless it only continues another line.
    pub fn symbol(&self) -> &'static str {
        match self.state {
            Some(state) if self.is_code || state == State::Partial => state.symbol(),
            _ => "",
        }
    }
}

/// Displays in at most five characters, such as `99999` or `12M`.
#[derive(Clone, Copy)]
pub struct Count(pub u64);

impl Count {
    pub fn is_shortened(self) -> bool {
        self.0 >= 100_000
    }
}

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_shortened() {
            return self.0.fmt(out);
        }
        let thousands = (self.0.ilog10() - 1) / 3;
        let unit = ["", "k", "M", "G", "T", "P", "E"][thousands as usize];
        write!(out, "{}{unit}", self.0 / 1000u64.pow(thousands))
    }
}

/// Something said under a line.
pub enum Note {
    /// A sentence, in which code is between backticks.
    Sentence(State, String),
    Decision(Verdict),
}

/// A file ready to be drawn, whole or in excerpts.
pub struct Listing<'a> {
    pub painted: Painted<'a>,
    /// By line number; the first is unused.
    gutters: Vec<Gutter>,
    /// Why the code from this line on has no counts.
    reasons: BTreeMap<u32, (State, String)>,
    notes: BTreeMap<u32, Vec<Note>>,
    pub counted: bool,
}

/// Some lines of a listing as markup.
#[derive(Template)]
#[template(path = "lines.html")]
pub struct Lines<'a> {
    listing: &'a Listing<'a>,
    range: LineRange,
    /// For an excerpt, the pages that its line numbers lead to.
    pages: Option<&'a FilePages>,
}

impl HtmlSafe for Lines<'_> {}

impl<'a> Listing<'a> {
    /// `None` if the file has no text that its coverage applies to.
    pub fn new(report: &Report, file: &'a File) -> Option<Self> {
        let text = file.source.text()?;
        let mut listing = Self {
            painted: Painted::new(file, text),
            gutters: vec![Gutter::default(); text.line_count() as usize + 1],
            reasons: BTreeMap::new(),
            notes: BTreeMap::new(),
            counted: report.mode != Mode::Set,
        };
        listing.add_skips(file);
        listing.add_lines(file);
        listing.add_branches(file);
        listing.add_decisions(file);
        listing.add_changes(report, file);
        for &(line, set) in report.tests.iter().flat_map(|tests| tests.lines(file)) {
            listing.update(line, |gutter| gutter.tests = Some(set));
        }
        listing.find_stops(file);
        Some(listing)
    }

    pub fn line_count(&self) -> u32 {
        self.gutters.len() as u32 - 1
    }

    /// Lines for the file's own page.
    pub fn lines(&'a self, range: LineRange) -> Lines<'a> {
        Lines {
            listing: self,
            range,
            pages: None,
        }
    }

    /// Lines for another page, which lead to `pages`.
    pub fn excerpt(&'a self, range: &LineRange, pages: &'a FilePages) -> Lines<'a> {
        Lines {
            listing: self,
            range: *range,
            pages: Some(pages),
        }
    }

    pub fn gutter(&self, line: u32) -> &Gutter {
        &self.gutters[line as usize]
    }

    fn reason(&self, line: u32) -> Option<&(State, String)> {
        self.reasons.get(&line)
    }

    /// The note that fits beside a line, and those that go below it.
    fn notes(&self, line: u32) -> (Option<(State, &str)>, &[Note]) {
        let notes = self.notes.get(&line).map_or(&[][..], Vec::as_slice);
        match notes {
            [Note::Sentence(state, words), rest @ ..]
                if self.painted.length(line) + words.len() <= ROOM_IN_LINE =>
            {
                (Some((*state, words)), rest)
            }
            _ => (None, notes),
        }
    }

    /// How many lines of code are in `state`, unless nothing is drawn in it.
    pub fn count(&self, state: State) -> Option<usize> {
        let mut lines = self
            .gutters
            .iter()
            .filter(|gutter| gutter.state == Some(state))
            .peekable();
        lines.peek()?;
        Some(lines.filter(|gutter| gutter.is_code).count())
    }

    /// Go's data have no hash of the source, so a line may lie past the end.
    fn update(&mut self, line: u32, change: impl FnOnce(&mut Gutter)) {
        self.gutters.get_mut(line as usize).map(change);
    }

    fn add_note(&mut self, line: u32, note: Note) {
        self.notes.entry(line).or_default().push(note);
    }

    fn add_skips(&mut self, file: &File) {
        let mut previous: Option<&Skip> = None;
        for skip in &file.skips {
            let state = if skip.kind == SkipKind::NotMeasured {
                State::NotMeasured
            } else {
                State::Skipped
            };
            let (start, end) = (skip.span.start, skip.span.end);
            let last = end
                .line
                .saturating_sub(u32::from(end.column <= 1))
                .max(start.line);
            for line in start.line..=last.min(self.line_count()) {
                self.update(line, |gutter| gutter.state = Some(state));
            }
            for &line in &skip.lines {
                self.update(line, |gutter| gutter.is_code = true);
            }
            let continues = previous.is_some_and(|previous| {
                (previous.kind, &previous.reason) == (skip.kind, &skip.reason)
                    && start.line <= previous.span.end.line.saturating_add(2)
            });
            if !continues {
                self.reasons
                    .entry(start.line)
                    .or_insert((state, skip_words(skip)));
            }
            previous = Some(skip);
        }
    }

    fn add_lines(&mut self, file: &File) {
        for line in 1..=self.line_count() {
            if self.painted.is_line_missed(line) {
                self.update(line, |gutter| gutter.state = Some(State::Missed));
            }
        }
        let largest = file.lines.iter().map(|line| line.count).max().unwrap_or(0);
        let counted = self.counted;
        for line in &file.lines {
            self.update(line.number, |gutter| {
                gutter.is_code = true;
                gutter.state = Some(match (line.hit(), line.partial) {
                    (false, _) => State::Missed,
                    (true, true) => State::Partial,
                    (true, false) => State::Hit,
                });
                gutter.count = counted.then_some(Count(line.count));
                if counted && line.hit() {
                    gutter.heat = 1 + 3 * line.count.ilog2() / largest.ilog2().max(1);
                }
            });
        }
    }

    fn mark_partial(&mut self, line: u32) {
        self.update(line, |gutter| {
            if gutter.state != Some(State::Missed) || !gutter.is_code {
                gutter.state = Some(State::Partial);
            }
        });
    }

    fn add_branches(&mut self, file: &File) {
        let mut branches = file.branches();
        // In code that never ran, that no branch was taken goes without saying.
        branches.retain(|branch| branch.reached() || !self.painted.is_missed(branch.span.start));
        for branch in branches {
            let Some(words) = branch.words(&file.source) else {
                continue;
            };
            self.painted.mark_branch(branch.span, branch.reached());
            self.mark_partial(branch.span.start.line);
            self.add_note(
                branch.span.start.line,
                Note::Sentence(State::Partial, words),
            );
        }
    }

    fn add_decisions(&mut self, file: &File) {
        for verdict in Verdict::all(file) {
            if verdict.is_partial() {
                self.mark_partial(verdict.span.start.line);
            }
            self.add_note(verdict.span.end.line, Note::Decision(verdict));
        }
    }

    fn add_changes(&mut self, report: &Report, file: &File) {
        let patch = report.patch.as_ref();
        let patched = patch.and_then(|patch| find(&patch.files, file, |other| &other.path));
        for range in patched.iter().flat_map(|patched| &patched.changed) {
            for line in range.first..=range.last.min(self.line_count()) {
                self.update(line, |gutter| gutter.changed = true);
            }
        }
        let baseline = report.baseline.as_ref();
        let change = baseline.and_then(|changes| find(&changes.files, file, |other| &other.path));
        for range in line_ranges(change.iter().flat_map(|change| &change.lost).copied()) {
            let lines = if range.first == range.last {
                "line"
            } else {
                "lines"
            };
            let words = format!("Lost: {lines} {range} ran in the baseline");
            self.add_note(range.last, Note::Sentence(State::Missed, words));
        }
    }

    /// A block of missed code runs on over lines without a state, but not into the next function.
    fn find_stops(&mut self, file: &File) {
        let mut starts = file
            .functions
            .iter()
            .map(|function| function.span.start.line)
            .peekable();
        let mut previous = None;
        for (line, gutter) in (0..).zip(&mut self.gutters) {
            while starts.next_if(|&start| start <= line).is_some() {
                previous = None;
            }
            gutter.stop = gutter.state.is_some_and(State::is_gap) && gutter.state != previous;
            previous = gutter.state.or(previous);
        }
    }
}

/// The record of `file` among some that are sorted by path.
fn find<'a, T>(records: &'a [T], file: &File, path: fn(&T) -> &String) -> Option<&'a T> {
    Some(&records[records.binary_search_by_key(&&file.path, path).ok()?])
}

fn skip_words(skip: &Skip) -> String {
    match skip.kind {
        SkipKind::Test => skip_kind(skip.kind).into(),
        kind => format!("{}: {}", skip_kind(kind), skip.reason),
    }
}
