//! Whether the data is whole enough for a gate to pass on it.

use super::Failure;
use crate::model::Report;
use crate::words::count;
use covdata::{Data, Note};

/// What is known about the data, beyond what the report holds.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// Each file that was skipped as unusable, with the cause.
    pub damaged: Vec<String>,
    /// Whether the user asked for the data of failed tests to be taken as it is.
    pub ignore_run_fail: bool,
    /// What [`Evidence::gaps_in`] found in the baseline.
    pub baseline_doubts: Vec<Failure>,
}

impl Evidence {
    /// What the reading of `data` found.
    pub fn of(data: &Data, ignore_run_fail: bool) -> Self {
        let damaged = data.notes.iter().filter_map(|note| match note {
            Note::Skipped(error) => Some(error.to_string()),
            _ => None,
        });
        Self {
            damaged: damaged.collect(),
            ignore_run_fail,
            baseline_doubts: Vec::new(),
        }
    }

    /// Each reason not to trust the figures of `report`.
    pub fn doubts(&self, report: &Report) -> Vec<Failure> {
        let mut doubts = self.gaps_in(report, "data");
        let unverified: Vec<_> = report
            .unverified_files()
            .map(|(file, problem)| format!("{} {problem}", file.path))
            .collect();
        if !unverified.is_empty() {
            let message = format!(
                "the sources of {} are stale or missing; run the tests again, or report on the measured commit with --revision",
                count(unverified.len() as u64, "files")
            );
            doubts.push(Failure::new("sources", message, unverified));
        }
        doubts
    }

    /// Each way in which the data of `report`, which is called `name`, may be incomplete.
    pub fn gaps_in(&self, report: &Report, name: &str) -> Vec<Failure> {
        let failed = report
            .suites
            .iter()
            .filter(|suite| !suite.passed && !self.ignore_run_fail);
        let failed: Vec<_> = failed
            .map(|suite| format!("cargo cover {}", suite.selection))
            .collect();
        let findings = [
            (
                report.runs == 0,
                "it holds no run of any program, or the selection matches none",
                Vec::new(),
            ),
            (
                report.totals.lines.total == 0,
                "it has no coverable line, or the filters leave none",
                Vec::new(),
            ),
            (
                !failed.is_empty(),
                "tests failed or did not finish; --ignore-run-fail accepts that",
                failed,
            ),
            (
                !self.damaged.is_empty(),
                "damaged files were skipped",
                self.damaged.clone(),
            ),
        ];
        let found = findings.into_iter().filter(|(found, ..)| *found);
        found
            .map(|(_, message, places)| Failure::new(name, message.into(), places))
            .collect()
    }
}
