//! The coverage of a patch, and the change against other data.

use super::{LineRange, Metric, Ratio, Totals};
use crate::words::{count, points};

/// The coverage of the lines that a diff adds or changes.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    /// What the diff is against, in words: a revision or the name of a file.
    pub base: String,
    /// The changed files that have any [`PatchLine`], by path.
    pub files: Vec<PatchFile>,
}

impl Patch {
    /// Covered and coverable changed lines.
    pub fn ratio(&self) -> Ratio {
        self.files.iter().map(PatchFile::ratio).sum()
    }

    /// Its figure, as a sentence.
    pub fn headline(&self) -> String {
        let (base, ratio) = (&self.base, self.ratio());
        if ratio.total == 0 {
            return format!("Patch coverage ({base}): no coverable line changed");
        }
        let lines = count(ratio.total, "changed lines");
        format!(
            "Patch coverage ({base}): {ratio}, {} of {lines}",
            ratio.covered
        )
    }
}

/// The changed code of one file.
#[derive(Clone, Debug)]
pub struct PatchFile {
    /// As [`super::File::path`]. The report has no such file if no build compiled it.
    pub path: String,
    /// Every line that the diff adds or changes, code or not.
    pub changed: Vec<LineRange>,
    /// The lines on which changed code begins, in order. A changed continuation line is here as
    /// the first line of the statement that holds it.
    pub lines: Vec<PatchLine>,
}

impl PatchFile {
    /// Covered and coverable changed lines.
    pub fn ratio(&self) -> Ratio {
        let lines = self.lines.iter();
        lines.filter_map(|line| line.state.covered()).collect()
    }

    /// The stretches of lines that are not known to have run, each with its state.
    pub fn unrun_ranges(&self) -> impl Iterator<Item = (LineRange, &PatchState)> {
        let one_hunk = |a: u32, b: u32| {
            let hunk = self.changed.partition_point(|hunk| hunk.last < b);
            a + 1 == b || self.changed.get(hunk).is_some_and(|hunk| hunk.first <= a)
        };
        let runs = self
            .lines
            .chunk_by(move |a, b| a.state == b.state && one_hunk(a.number, b.number));
        runs.filter(|run| run[0].state != PatchState::Hit)
            .map(|run| {
                let (first, last) = (run[0].number, run[run.len() - 1].number);
                (LineRange { first, last }, &run[0].state)
            })
    }

    /// The lines that count against the patch.
    pub fn uncovered(&self) -> impl Iterator<Item = &PatchLine> {
        let lines = self.lines.iter();
        lines.filter(|line| line.state.covered() == Some(false))
    }
}

/// A line of changed code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatchLine {
    /// In the new text.
    pub number: u32,
    /// What is known of it.
    pub state: PatchState,
}

/// What is known of a line of changed code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PatchState {
    /// It ran.
    Hit,
    /// It never ran.
    Missed,
    /// No build compiled it, for this reason. It counts as uncovered.
    NotCompiled(String),
    /// It is listed but not counted, for this reason: it is not measured, for another target, or
    /// allowed by the config.
    NotCounted(String),
}

impl PatchState {
    /// Whether it counts for or against the patch, if at all.
    pub fn covered(&self) -> Option<bool> {
        match self {
            Self::Hit => Some(true),
            Self::Missed | Self::NotCompiled(_) => Some(false),
            Self::NotCounted(_) => None,
        }
    }

    /// The state in words, such as `never ran`.
    pub fn words(&self) -> String {
        match self {
            Self::Hit => "ran".into(),
            Self::Missed => "never ran".into(),
            Self::NotCompiled(reason) => format!("not compiled: {reason}"),
            Self::NotCounted(reason) => format!("not counted: {reason}"),
        }
    }
}

/// What was gained and lost against earlier data.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// The figures of the earlier data.
    pub before: Totals,
    /// The files with any change, by path.
    pub files: Vec<FileChange>,
}

impl Changes {
    /// The change to the figures `now`, as a sentence.
    pub fn headline(&self, now: &Totals) -> String {
        let moved = Metric::ALL.into_iter().filter_map(|metric| {
            let (before, now) = (self.before.get(metric), now.get(metric));
            let difference = now.percent()? - before.percent()?;
            (before != now).then(|| {
                format!(
                    "{} {before} to {now} ({})",
                    metric.name(),
                    points(difference)
                )
            })
        });
        let mut parts: Vec<_> = moved.collect();
        let lines =
            |list: fn(&FileChange) -> usize| self.files.iter().map(list).sum::<usize>() as u64;
        let (gained, lost) = (
            lines(|file| file.gained.len()),
            lines(|file| file.lost.len()),
        );
        if gained + lost > 0 {
            parts.push(format!(
                "{} gained and {lost} lost in unchanged functions",
                count(gained, "lines")
            ));
        }
        if parts.is_empty() {
            "no change".into()
        } else {
            parts.join("; ")
        }
    }
}

/// What one file gained and lost. Line numbers are those of the present text, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileChange {
    /// As [`super::File::path`]. The report has no such file if it has gone.
    pub path: String,
    /// Its figures in the earlier data; all zero if it is new.
    pub before: Totals,
    /// Lines of unchanged functions that were missed and are now hit.
    pub gained: Vec<u32>,
    /// Lines of unchanged functions that were hit and are now missed.
    pub lost: Vec<u32>,
    /// Lines of new, changed or newly compiled code that are hit.
    pub new_hit: Vec<u32>,
    /// Lines of new, changed or newly compiled code that are missed.
    pub new_missed: Vec<u32>,
}
