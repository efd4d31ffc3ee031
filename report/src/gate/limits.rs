//! What the flags and the config ask of a report.

use crate::Globs;
use crate::model::Metric;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// The gates on the whole report. Each is both a flag and a key of the config.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, clap::Args)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Gates (exit status 1)")]
pub struct Limits {
    /// Fail if line coverage is under MIN percent
    #[arg(long, value_name = "MIN")]
    pub fail_under_lines: Option<Percent>,
    /// Fail if function coverage is under MIN percent
    #[arg(long, value_name = "MIN")]
    pub fail_under_functions: Option<Percent>,
    /// Fail if region coverage is under MIN percent
    #[arg(long, value_name = "MIN")]
    pub fail_under_regions: Option<Percent>,
    /// Fail if branch coverage is under MIN percent
    #[arg(long, value_name = "MIN")]
    pub fail_under_branches: Option<Percent>,
    /// Fail if MC/DC coverage is under MIN percent (on data recorded with --mcdc)
    #[arg(long, value_name = "MIN")]
    pub fail_under_mcdc: Option<Percent>,
    /// Fail if the line coverage of any file is under MIN percent
    #[arg(long, value_name = "MIN")]
    pub fail_under_file_lines: Option<Percent>,
    /// Fail if under MIN percent of the changed lines are covered (with --diff or --diff-file)
    #[arg(long, value_name = "MIN")]
    pub fail_under_patch: Option<Percent>,
    /// Fail if more than MAX lines are uncovered
    #[arg(long, value_name = "MAX")]
    pub fail_uncovered_lines: Option<u64>,
    /// Fail if more than MAX regions are uncovered
    #[arg(long, value_name = "MAX")]
    pub fail_uncovered_regions: Option<u64>,
    /// Fail if more than MAX functions are uncovered
    #[arg(long, value_name = "MAX")]
    pub fail_uncovered_functions: Option<u64>,
    /// Fail if line coverage is more than POINTS percentage points under that of --baseline
    /// [default: 0]
    #[arg(long, value_name = "POINTS", num_args = 0..=1, default_missing_value = "0")]
    pub fail_on_decrease: Option<Percent>,
}

impl Limits {
    /// These limits, and those of `other` where these have none.
    pub fn or(&self, other: &Self) -> Self {
        macro_rules! each {
            ($($field:ident),*) => { Self { $($field: self.$field.or(other.$field)),* } };
        }
        each!(
            fail_under_lines,
            fail_under_functions,
            fail_under_regions,
            fail_under_branches,
            fail_under_mcdc,
            fail_under_file_lines,
            fail_under_patch,
            fail_uncovered_lines,
            fail_uncovered_regions,
            fail_uncovered_functions,
            fail_on_decrease
        )
    }

    pub(super) fn least(&self, metric: Metric) -> Option<Percent> {
        match metric {
            Metric::Regions => self.fail_under_regions,
            Metric::Functions => self.fail_under_functions,
            Metric::Lines => self.fail_under_lines,
            Metric::Branches => self.fail_under_branches,
            Metric::Mcdc => self.fail_under_mcdc,
        }
    }

    pub(super) fn most_missed(&self, metric: Metric) -> Option<u64> {
        match metric {
            Metric::Regions => self.fail_uncovered_regions,
            Metric::Functions => self.fail_uncovered_functions,
            Metric::Lines => self.fail_uncovered_lines,
            Metric::Branches | Metric::Mcdc => None,
        }
    }
}

/// The least coverage of one package, or of the files that a glob matches, taken together.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Floor {
    /// The Cargo package.
    #[serde(rename = "crate")]
    pub package: Option<String>,
    /// The glob; see [`Globs`].
    pub path: Option<String>,
    /// The least line coverage.
    pub lines: Option<Percent>,
    /// The least function coverage.
    pub functions: Option<Percent>,
    /// The least region coverage.
    pub regions: Option<Percent>,
    /// The least branch coverage.
    pub branches: Option<Percent>,
    /// The least MC/DC coverage.
    pub mcdc: Option<Percent>,
}

impl Floor {
    pub(super) fn least(&self, metric: Metric) -> Option<Percent> {
        match metric {
            Metric::Regions => self.regions,
            Metric::Functions => self.functions,
            Metric::Lines => self.lines,
            Metric::Branches => self.branches,
            Metric::Mcdc => self.mcdc,
        }
    }

    pub(super) fn globs(&self) -> Result<Globs, globset::Error> {
        Vec::from_iter(self.path.clone()).try_into()
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        if self.package.is_some() == self.path.is_some() {
            return Err("each of `floors` needs either `crate` or `path`".into());
        }
        if Metric::ALL
            .iter()
            .all(|&metric| self.least(metric).is_none())
        {
            return Err(
                "each of `floors` needs `lines`, `functions`, `regions`, `branches` or `mcdc`"
                    .into(),
            );
        }
        self.globs().map(drop).map_err(|error| error.to_string())
    }
}

/// A number from 0 to 100.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Deserialize, Serialize)]
#[serde(try_from = "f64")]
pub struct Percent(f64);

impl Percent {
    /// The number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Percent {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        let valid = (0.0..=100.0).contains(&value);
        valid
            .then_some(Self(value))
            .ok_or("expected a percentage from 0 to 100")
    }
}

impl FromStr for Percent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_suffix('%').unwrap_or(text).parse();
        number.unwrap_or(f64::NAN).try_into()
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.0)
    }
}
