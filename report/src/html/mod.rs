//! The HTML report: static pages that need no server, no network and no scripts.
//!
//! Pages hold no inline style or script, so they work under a strict content security policy.
//! Each file's page is made, written and dropped by itself, so memory does not grow with them.

mod changes;
mod data_files;
mod file;
mod functions;
mod index;
mod listing;
mod names;
mod output;
mod paint;
mod sentence;
mod syntax;
mod tree;

use crate::Error;
use crate::model::{Language, Metric, Ratio, Report, Totals, Watermarks};
use crate::unused::Unused;
use covdata::Data;
use data_files::TestFiles;
use index::{DirectoryPage, FrontPage, SectionPage, UnusedSection};
use output::Output;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use tree::Node;

const ASSETS: [(&str, &str); 3] = [
    (
        "cover.css",
        concat!(
            include_str!("../../assets/page.css"),
            include_str!("../../assets/source.css")
        ),
    ),
    (
        "cover.js",
        concat!(
            include_str!("../../assets/page.js"),
            include_str!("../../assets/table.js"),
            include_str!("../../assets/source.js")
        ),
    ),
    ("icon.svg", include_str!("../../assets/icon.svg")),
];

/// The most rows that a section has on its own page.
const PAGE_ROWS: usize = 1000;

/// What the pages show besides the report.
pub struct Options<'a> {
    /// The name of the project.
    pub title: &'a str,
    /// Where figures change colour.
    pub watermarks: Watermarks,
    /// What the report was built from.
    pub data: &'a Data,
    /// The answer of `covdata unused`, to lead with.
    pub unused: Option<&'a Unused<'a>>,
}

/// Replaces the report in `directory`, and returns the path of its front page.
///
/// After an error the previous report is as it was. Other files in `directory` are kept.
pub fn write(report: &Report, options: &Options, directory: &Path) -> Result<PathBuf, Error> {
    let output = Output::begin(directory)?;
    let &Options {
        title,
        watermarks,
        data,
        unused,
    } = options;
    let tests = report
        .tests
        .as_ref()
        .map(|index| TestFiles::write(index, &output))
        .transpose()?;
    let has_figures =
        |metric: &Metric| *metric == Metric::Lines || report.totals.get(*metric).total > 0;
    let order = [
        Metric::Lines,
        Metric::Branches,
        Metric::Mcdc,
        Metric::Functions,
        Metric::Regions,
    ];
    let metrics = order.into_iter().filter(has_figures).collect();
    let site = Site {
        report,
        data,
        title,
        watermarks,
        unused,
        tests,
        metrics,
        is_go: report
            .files
            .iter()
            .all(|file| file.language == Language::Go),
    };

    let root = Node::root(report, title);
    let (overviews, tree) = rayon::join(
        || site.write_overviews(&root, &output),
        || site.write_tree(&root, &output),
    );
    overviews.and(tree)?;
    ASSETS
        .iter()
        .try_for_each(|(name, content)| output.write(name, content))?;
    output.publish()?;
    Ok(directory.join(Tab::Files.page()))
}

/// What every page needs.
struct Site<'a> {
    report: &'a Report,
    data: &'a Data,
    title: &'a str,
    watermarks: Watermarks,
    unused: Option<&'a Unused<'a>>,
    tests: Option<TestFiles>,
    /// The columns of figures; lines come first.
    metrics: Vec<Metric>,
    /// Whether all files are Go's, whose regions are counted as statements.
    is_go: bool,
}

/// A link at the top of every page.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Files,
    Functions,
    Changes,
    Unused,
}

impl Tab {
    fn name(self) -> &'static str {
        match self {
            Self::Files => "Files",
            Self::Functions => "Functions",
            Self::Changes => "Changes",
            Self::Unused => "Unused",
        }
    }

    fn page(self) -> String {
        let name = if self == Self::Files {
            "index"
        } else {
            self.name()
        };
        format!("{}.html", name.to_lowercase())
    }
}

/// Whether nothing in `totals` is missed or unknown.
fn is_covered(totals: &Totals) -> bool {
    let ratios = [totals.lines, totals.regions, totals.branches, totals.mcdc];
    ratios.iter().all(|ratio| ratio.missed() == 0) && totals.not_measured_lines == 0
}

impl Site<'_> {
    fn write_overviews(&self, root: &Node, output: &Output) -> Result<(), Error> {
        let functions = functions::Page::new(self);
        for tab in self.tabs() {
            let whole = |section| {
                SectionPage {
                    site: self,
                    tab,
                    section,
                }
                .to_string()
            };
            let page = match (tab, self.unused) {
                (Tab::Files, _) => FrontPage::new(self, root, &functions).to_string(),
                (Tab::Functions, _) => functions.to_string(),
                (Tab::Unused, Some(unused)) => whole(
                    UnusedSection {
                        site: self,
                        unused,
                        limit: PAGE_ROWS,
                    }
                    .to_string(),
                ),
                (Tab::Changes | Tab::Unused, _) => {
                    whole(changes::Section::new(self, PAGE_ROWS).to_string())
                }
            };
            output.write(&tab.page(), &page)?;
        }
        Ok(())
    }

    fn write_tree(&self, root: &Node, output: &Output) -> Result<(), Error> {
        let trails = root.trails();
        let (files, directories): (Vec<_>, Vec<_>) = (trails[1..].iter())
            .filter_map(|trail| trail.split_last())
            .partition(|(node, _)| node.file.is_some());
        directories.par_iter().try_for_each(|&(node, ancestors)| {
            output.write(
                &node.page,
                &DirectoryPage::new(self, node, ancestors).to_string(),
            )
        })?;
        let nodes: Vec<&Node> = files.iter().map(|(node, _)| **node).collect();
        data_files::write_file_list(&nodes, output)?;
        files
            .par_iter()
            .enumerate()
            .try_for_each(|(index, &(node, ancestors))| {
                let previous = index.checked_sub(1).map(|index| nodes[index]);
                let place = file::Place {
                    node,
                    ancestors,
                    previous,
                    next: nodes.get(index + 1).copied(),
                };
                node.file
                    .map_or(Ok(()), |file| file::write(self, file, &place, output))
            })
    }

    fn tabs(&self) -> Vec<Tab> {
        let changes =
            (self.report.patch.is_some() || self.report.baseline.is_some()).then_some(Tab::Changes);
        let optional = changes.into_iter().chain(self.unused.map(|_| Tab::Unused));
        [Tab::Files, Tab::Functions]
            .into_iter()
            .chain(optional)
            .collect()
    }

    fn function_metrics(&self) -> Vec<Metric> {
        self.metrics
            .iter()
            .copied()
            .filter(|&metric| metric != Metric::Functions)
            .collect()
    }

    fn metric_title(&self, metric: Metric) -> &'static str {
        if metric == Metric::Regions && self.is_go {
            "Statements"
        } else {
            metric.title()
        }
    }

    /// The class that colours a figure.
    fn level(&self, ratio: &Ratio) -> &'static str {
        match ratio.percent() {
            None => "quiet",
            Some(percent) if percent >= self.watermarks.high => "high",
            Some(percent) if percent >= self.watermarks.low => "medium",
            Some(_) => "low",
        }
    }

    /// The address of a line, if its file has a page.
    fn address(&self, path: &str, line: u32) -> Option<String> {
        self.report
            .file(path)
            .filter(|file| tree::has_page(file))?
            .source
            .text()?;
        Some(names::FilePages::new(path).line(line))
    }
}
