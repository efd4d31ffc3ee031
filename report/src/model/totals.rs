//! Covered and total counts, and their percentages.

use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;

/// How many of something were covered. It displays as `85.71%`, or `-` if there is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ratio {
    /// How many were hit.
    pub covered: u64,
    /// How many there are.
    pub total: u64,
}

impl Ratio {
    /// `covered` of `total`.
    pub fn new(covered: u64, total: u64) -> Self {
        Self { covered, total }
    }

    /// How many were not hit.
    pub fn missed(self) -> u64 {
        self.total - self.covered
    }

    /// The unrounded percentage, unless there is nothing to cover.
    pub fn percent(self) -> Option<f64> {
        (self.total > 0).then(|| self.covered as f64 * 100.0 / self.total as f64)
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(mut percent) = self.percent() else {
            return f.pad("-");
        };
        // 0% and 100% are kept for the exact cases.
        if self.covered > 0 && self.missed() > 0 {
            percent = percent.clamp(0.01, 99.99);
        }
        f.pad(&format!("{percent:.2}%"))
    }
}

impl AddAssign for Ratio {
    fn add_assign(&mut self, other: Self) {
        self.covered += other.covered;
        self.total += other.total;
    }
}

/// Counts things by whether each was hit.
impl FromIterator<bool> for Ratio {
    fn from_iter<I: IntoIterator<Item = bool>>(hits: I) -> Self {
        hits.into_iter().map(|hit| Self::new(hit.into(), 1)).sum()
    }
}

impl Sum for Ratio {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        add_up(parts)
    }
}

/// The figures of a function, a file or any group of files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// Statements, arms and closure bodies.
    pub regions: Ratio,
    /// Named functions; closures are not among them.
    pub functions: Ratio,
    /// Lines on which a region begins.
    pub lines: Ratio,
    /// Branch outcomes, two for each branch.
    pub branches: Ratio,
    /// Conditions shown to affect their decision on their own. Empty without `--mcdc`.
    pub mcdc: Ratio,
    /// Lines that were compiled but could not be given probes. They are in no ratio.
    pub not_measured_lines: u64,
    /// Lines that their author excluded. They are in no ratio.
    pub excluded_lines: u64,
}

impl Totals {
    /// The ratio for `metric`.
    pub fn get(&self, metric: Metric) -> Ratio {
        match metric {
            Metric::Regions => self.regions,
            Metric::Functions => self.functions,
            Metric::Lines => self.lines,
            Metric::Branches => self.branches,
            Metric::Mcdc => self.mcdc,
        }
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.regions += other.regions;
        self.functions += other.functions;
        self.lines += other.lines;
        self.branches += other.branches;
        self.mcdc += other.mcdc;
        self.not_measured_lines += other.not_measured_lines;
        self.excluded_lines += other.excluded_lines;
    }
}

impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        add_up(parts)
    }
}

fn add_up<T: AddAssign + Default>(parts: impl Iterator<Item = T>) -> T {
    let mut sum = T::default();
    parts.for_each(|part| sum += part);
    sum
}

/// One of the ratios of [`Totals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// [`Totals::regions`].
    Regions,
    /// [`Totals::functions`].
    Functions,
    /// [`Totals::lines`].
    Lines,
    /// [`Totals::branches`].
    Branches,
    /// [`Totals::mcdc`].
    Mcdc,
}

impl Metric {
    /// Every metric, in the order of cargo-llvm-cov's columns.
    pub const ALL: [Self; 5] = [
        Self::Regions,
        Self::Functions,
        Self::Lines,
        Self::Branches,
        Self::Mcdc,
    ];

    /// Its name in flags, the config and JSON, such as `lines`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Regions => "regions",
            Self::Functions => "functions",
            Self::Lines => "lines",
            Self::Branches => "branches",
            Self::Mcdc => "mcdc",
        }
    }

    /// Its name at the head of a column, such as `Lines`.
    pub fn title(self) -> &'static str {
        match self {
            Self::Regions => "Regions",
            Self::Functions => "Functions",
            Self::Lines => "Lines",
            Self::Branches => "Branches",
            Self::Mcdc => "MC/DC",
        }
    }
}

/// The percentages at which a figure changes colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Watermarks {
    /// From here up, it is good.
    pub high: f64,
    /// Below this, it is bad.
    pub low: f64,
}

impl Default for Watermarks {
    fn default() -> Self {
        Self {
            high: 80.0,
            low: 50.0,
        }
    }
}

/// As `--coverage-watermark` takes them.
impl fmt::Display for Watermarks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.high, self.low)
    }
}

#[cfg(test)]
mod tests {
    use super::Ratio;

    #[test]
    fn only_exact_cases_show_as_0_or_100() {
        let shown = |covered, total| Ratio::new(covered, total).to_string();
        assert_eq!(shown(0, 0), "-");
        assert_eq!(shown(0, 7), "0.00%");
        assert_eq!(shown(1, 1_000_000), "0.01%");
        assert_eq!(shown(6, 7), "85.71%");
        assert_eq!(shown(999_999, 1_000_000), "99.99%");
        assert_eq!(shown(7, 7), "100.00%");
    }
}
