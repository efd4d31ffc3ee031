//! The front page, and the pages of crates and directories.

use super::sentence::Sentence;
use super::tree::{Node, Row};
use super::{Site, Tab, changes, functions};
use crate::model::{Mode, Source};
use crate::provenance::{self, few};
use crate::unused::Unused;
use askama::Template;
use askama::filters::HtmlSafe;
use std::collections::BTreeSet;

/// The most rows that a section has on the front page.
const FRONT_ROWS: usize = 15;
/// The most commands that are listed.
const MAX_SUITES: usize = 50;

#[derive(Template)]
#[template(path = "tree.html")]
struct Tree<'a> {
    site: &'a Site<'a>,
    rows: Vec<Row<'a>>,
}

impl HtmlSafe for Tree<'_> {}

impl Tree<'_> {
    fn is_cut(&self) -> bool {
        self.rows.iter().any(|row| row.cut)
    }
}

#[derive(Template)]
#[template(path = "directory.html")]
pub struct DirectoryPage<'a> {
    site: &'a Site<'a>,
    node: &'a Node<'a>,
    ancestors: &'a [&'a Node<'a>],
    tree: Tree<'a>,
}

impl<'a> DirectoryPage<'a> {
    pub fn new(site: &'a Site<'a>, node: &'a Node<'a>, ancestors: &'a [&'a Node<'a>]) -> Self {
        Self {
            site,
            node,
            ancestors,
            tree: Tree {
                site,
                rows: node.rows(),
            },
        }
    }

    fn tab(&self) -> Tab {
        Tab::Files
    }
}

#[derive(Template)]
#[template(path = "unused.html")]
pub struct UnusedSection<'a> {
    pub site: &'a Site<'a>,
    pub unused: &'a Unused<'a>,
    pub limit: usize,
}

impl HtmlSafe for UnusedSection<'_> {}

impl UnusedSection<'_> {
    fn is_whole_page(&self) -> bool {
        self.limit > FRONT_ROWS
    }
}

/// The whole of a section that the front page only begins.
#[derive(Template)]
#[template(path = "section_page.html")]
pub struct SectionPage<'a> {
    pub site: &'a Site<'a>,
    pub tab: Tab,
    /// Markup.
    pub section: String,
}

impl SectionPage<'_> {
    fn tab(&self) -> Tab {
        self.tab
    }
}

#[derive(Template)]
#[template(path = "index.html")]
pub struct FrontPage<'a> {
    site: &'a Site<'a>,
    unused: Option<UnusedSection<'a>>,
    changes: changes::Section<'a>,
    tree: Tree<'a>,
    functions: functions::Table<'a>,
}

impl<'a> FrontPage<'a> {
    pub fn new(site: &'a Site<'a>, root: &'a Node<'a>, functions: &functions::Page<'a>) -> Self {
        Self {
            site,
            unused: site.unused.map(|unused| UnusedSection {
                site,
                unused,
                limit: FRONT_ROWS,
            }),
            changes: changes::Section::new(site, FRONT_ROWS),
            tree: Tree {
                site,
                rows: root.rows(),
            },
            functions: functions.worst(FRONT_ROWS),
        }
    }

    fn tab(&self) -> Tab {
        Tab::Files
    }

    /// Why the figures may mislead. The section on unused code has its own notes.
    fn warnings(&self) -> Vec<String> {
        let report = self.site.report;
        let mut warnings = Vec::new();
        if self.unused.is_some() {
            return warnings;
        }
        if report.runs == 0 {
            warnings.push("The data hold no run, so everything counts as missed.".into());
        }
        if report.suites.iter().any(|suite| !suite.passed) {
            warnings
                .push("Tests failed or did not finish, so these figures are incomplete.".into());
        }
        let stale = report
            .listed_files()
            .filter(|file| matches!(file.source, Source::Stale));
        let stale = few(stale.map(|file| &file.path));
        if !stale.is_empty() {
            warnings.push(format!(
                "These files have changed since they were measured: {stale}"
            ));
        }
        warnings.extend(
            self.site
                .data
                .notes
                .iter()
                .map(|note| format!("Note: {note}.")),
        );
        warnings
    }

    /// Where the data came from, as names and their lines.
    fn facts(&self) -> Vec<(&'static str, Vec<String>)> {
        let (report, data) = (self.site.report, self.site.data);
        let builds = data
            .packages
            .iter()
            .filter_map(|counted| Some((&counted.package.module, counted.package.rust.as_ref()?)));
        let targets: BTreeSet<_> = builds.clone().map(|(_, info)| &info.target).collect();
        let features: BTreeSet<_> = builds
            .flat_map(|(package, info)| {
                info.features
                    .iter()
                    .map(move |feature| format!("{package}/{feature}"))
            })
            .collect();
        let mode = if report.mode == Mode::Set {
            "set: whether code ran"
        } else {
            "count: how often code ran"
        };
        let lines = |count: u64| {
            if count == 0 {
                String::new()
            } else {
                format!("{}, in no figure", crate::words::count(count, "lines"))
            }
        };
        let left_out = report
            .left_out
            .iter()
            .map(|function| format!("{} in {}", function.name, function.path));
        let others = [
            (
                "Tests",
                report
                    .tests
                    .as_ref()
                    .map(|index| index.tests.len().to_string())
                    .unwrap_or_default(),
            ),
            ("Targets", few(targets)),
            ("Features", few(features)),
            ("Mode", mode.into()),
            ("Excluded", lines(report.totals.excluded_lines)),
            ("Not measured", lines(report.totals.not_measured_lines)),
            ("Other versions, left out", few(left_out)),
        ];
        let single = provenance::of_runs(&data.runs).into_iter().chain(others);
        let single = single
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| (name, vec![value]));
        let suites = report.suites.iter().take(MAX_SUITES).map(|suite| {
            let outcome = if suite.passed { "passed" } else { "failed" };
            format!(
                "cargo cover {} ({outcome}, {})",
                suite.selection,
                provenance::time(suite.start)
            )
        });
        let suites = (!report.suites.is_empty()).then(|| ("Commands", suites.collect()));
        suites.into_iter().chain(single).collect()
    }
}
