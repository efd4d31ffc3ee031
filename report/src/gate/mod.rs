//! Gates: limits on a report that decide the exit status.

mod evidence;
mod limits;
mod shards;

pub use evidence::Evidence;
pub use limits::{Floor, Limits, Percent};

use crate::model::{Changes, File, Language, Metric, Patch, Ratio, Report, Totals};
use crate::words::{count, few, points};
use std::cmp::Reverse;
use std::fmt;

/// How many places a failure names.
const PLACES: usize = 10;
/// Less than one line in a billion, and more than the error of a division.
const EPSILON: f64 = 1e-9;

/// A gate that failed: which, by how much, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The flag, the floor, or `data`.
    pub gate: String,
    /// The figure, and how far it is from the limit.
    pub message: String,
    /// Where the most is to be had, or what is at fault.
    pub places: Vec<String>,
}

impl Failure {
    fn new(
        gate: impl Into<String>,
        message: String,
        places: impl IntoIterator<Item = String>,
    ) -> Self {
        Self {
            gate: gate.into(),
            message,
            places: few(places, PLACES),
        }
    }
}

/// One line, without the places.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.gate, self.message)
    }
}

/// Everything that is asked of a report.
#[derive(Clone, Debug, Default)]
pub struct Gates {
    /// The limits on the whole of it. Those on a patch or baseline apply if it has one.
    pub limits: Limits,
    /// The limits on parts of it.
    pub floors: Vec<Floor>,
    /// How many suites it must rest on.
    pub expect_shards: Option<usize>,
}

impl Gates {
    /// Whether anything at all is asked of `report`.
    pub fn apply_to(&self, report: &Report) -> bool {
        let limits = Limits {
            fail_under_patch: self
                .limits
                .fail_under_patch
                .filter(|_| report.patch.is_some()),
            fail_on_decrease: self
                .limits
                .fail_on_decrease
                .filter(|_| report.baseline.is_some()),
            ..self.limits
        };
        limits != Limits::default() || !self.floors.is_empty() || self.expect_shards.is_some()
    }

    /// The gates that fail. If there is any gate, data that cannot be trusted is a failure too.
    pub fn check(&self, report: &Report, evidence: &Evidence) -> Vec<Failure> {
        if !self.apply_to(report) {
            return Vec::new();
        }
        let limits = &self.limits;
        let files: Vec<_> = report.listed_files().collect();
        let mut failures = evidence.doubts(report);
        failures.extend(
            self.expect_shards
                .and_then(|expected| shards::missing(&report.suites, expected)),
        );
        for metric in Metric::ALL {
            let flag = format!("--fail-under-{}", metric.name());
            failures.extend(
                limits
                    .least(metric)
                    .and_then(|least| under(&flag, &files, metric, least)),
            );
            failures.extend(
                limits
                    .most_missed(metric)
                    .and_then(|most| too_many_missed(&files, metric, most)),
            );
        }
        failures.extend(
            limits
                .fail_under_file_lines
                .and_then(|least| any_file_under(&files, least)),
        );
        failures.extend(
            self.floors
                .iter()
                .flat_map(|floor| under_floor(&files, floor)),
        );
        if let (Some(least), Some(patch)) = (limits.fail_under_patch, &report.patch) {
            failures.extend(patch_under(patch, least));
        }
        if let (Some(tolerance), Some(changes)) = (limits.fail_on_decrease, &report.baseline) {
            failures.extend(evidence.baseline_doubts.iter().cloned());
            failures.extend(decrease(report, changes, tolerance));
        }
        failures
    }
}

/// How `ratio` falls short of `least`, if it does. Nothing to cover falls short of nothing.
fn shortfall(ratio: Ratio, least: Percent, things: &str) -> Option<String> {
    let gap = least.get() - ratio.percent()?;
    let needed = (least.get() * ratio.total as f64 / 100.0 - EPSILON).ceil() as u64;
    (gap > EPSILON).then(|| {
        let (gap, more) = (&points(gap)[1..], needed.saturating_sub(ratio.covered));
        let Ratio { covered, total } = ratio;
        format!("{ratio} of {things} are covered ({covered}/{total}), {gap} points under {least}; cover {more} more")
    })
}

fn sum(files: &[&File], metric: Metric) -> Ratio {
    files
        .iter()
        .map(|file| file.totals)
        .sum::<Totals>()
        .get(metric)
}

fn most_missed_first(files: &[&File], metric: Metric) -> Vec<String> {
    let missed = |file: &File| file.totals.get(metric).missed();
    let mut files: Vec<_> = files.iter().filter(|file| missed(file) > 0).collect();
    files.sort_by_key(|file| Reverse(missed(file)));
    files
        .iter()
        .map(|file| format!("{}: {} missed", file.path, missed(file)))
        .collect()
}

fn under(gate: &str, files: &[&File], metric: Metric, least: Percent) -> Option<Failure> {
    let only_go = !files.is_empty() && files.iter().all(|file| file.language == Language::Go);
    if metric == Metric::Branches && only_go {
        return Some(Failure::new(
            gate,
            "Go's data records no branches".into(),
            [],
        ));
    }
    if metric == Metric::Mcdc && files.iter().any(|file| !file.mcdc) {
        let message = "some code has no condition vectors; record all of it with --mcdc";
        let unrecorded = files.iter().filter(|file| !file.mcdc);
        return Some(Failure::new(
            gate,
            message.into(),
            unrecorded.map(|file| file.path.clone()),
        ));
    }
    let things = if metric == Metric::Mcdc {
        "conditions"
    } else {
        metric.name()
    };
    let message = shortfall(sum(files, metric), least, things)?;
    Some(Failure::new(
        gate,
        message,
        most_missed_first(files, metric),
    ))
}

fn too_many_missed(files: &[&File], metric: Metric, most: u64) -> Option<Failure> {
    let missed = sum(files, metric).missed();
    let excess = missed.checked_sub(most).filter(|&excess| excess > 0)?;
    let message = format!(
        "{} uncovered, {excess} more than the {most} allowed",
        count(missed, metric.name())
    );
    let gate = format!("--fail-uncovered-{}", metric.name());
    Some(Failure::new(
        gate,
        message,
        most_missed_first(files, metric),
    ))
}

fn any_file_under(files: &[&File], least: Percent) -> Option<Failure> {
    let short = |file: &&File| {
        Some(format!(
            "{}: {}",
            file.path,
            shortfall(file.totals.lines, least, "lines")?
        ))
    };
    let places: Vec<_> = files.iter().filter_map(short).collect();
    let message = format!(
        "line coverage is under {least} in {}",
        count(places.len() as u64, "files")
    );
    (!places.is_empty()).then(|| Failure::new("--fail-under-file-lines", message, places))
}

fn under_floor(files: &[&File], floor: &Floor) -> Vec<Failure> {
    let globs = floor.globs().unwrap_or_default();
    let holds = |file: &&File| {
        Some(&file.package) == floor.package.as_ref() || globs.matches(&file.recorded_path)
    };
    let files: Vec<_> = files.iter().copied().filter(holds).collect();
    let gate = format!(
        "the floor for {}",
        floor
            .package
            .as_ref()
            .or(floor.path.as_ref())
            .map_or("", |name| name)
    );
    if sum(&files, Metric::Lines).total == 0 {
        let message = "it matches no measured code; test that code too, correct the config, or pass --no-config-gates";
        return vec![Failure::new(gate, message.into(), [])];
    }
    let failure = |metric| under(&gate, &files, metric, floor.least(metric)?);
    Metric::ALL.into_iter().filter_map(failure).collect()
}

fn patch_under(patch: &Patch, least: Percent) -> Option<Failure> {
    let message = shortfall(patch.ratio(), least, "changed lines")?;
    let places = patch.files.iter().flat_map(|file| {
        let counted = file
            .unrun_ranges()
            .filter(|(_, state)| state.covered().is_some());
        counted.map(|(lines, state)| format!("{}:{lines}: {}", file.path, state.words()))
    });
    Some(Failure::new("--fail-under-patch", message, places))
}

fn decrease(report: &Report, changes: &Changes, tolerance: Percent) -> Option<Failure> {
    let (before, now) = (changes.before.lines, report.totals.lines);
    let fall = before.percent()? - now.percent()?;
    let message = format!(
        "line coverage fell by {} points, from {before} to {now}; the tolerance is {}",
        &points(fall)[1..],
        tolerance.get()
    );
    let mut files: Vec<_> = changes
        .files
        .iter()
        .filter(|file| file.lost.len() + file.new_missed.len() > 0)
        .collect();
    files.sort_by_key(|file| Reverse(file.lost.len() + file.new_missed.len()));
    let places = files.iter().map(|file| {
        let lost = count(file.lost.len() as u64, "lines");
        format!(
            "{}: {lost} lost, {} missed in new or changed code",
            file.path,
            file.new_missed.len()
        )
    });
    (fall > tolerance.get() + EPSILON).then(|| Failure::new("--fail-on-decrease", message, places))
}
