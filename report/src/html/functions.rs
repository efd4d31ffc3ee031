//! Tables of functions.

use super::listing::State;
use super::names::FilePages;
use super::{Site, Tab};
use crate::model::{File, Function, Language, RegionKind, Totals};
use askama::Template;
use askama::filters::HtmlSafe;
use rayon::prelude::*;
use std::cmp::Reverse;

/// The most rows on the page of functions.
const MAX_ROWS: usize = 500;

/// A function with its figures.
#[derive(Clone)]
pub struct Row<'a> {
    pub file: &'a File,
    pub function: &'a Function,
    pub totals: Totals,
}

impl<'a> Row<'a> {
    pub fn new(file: &'a File, function: &'a Function) -> Self {
        Self {
            file,
            function,
            totals: function.totals(),
        }
    }

    fn address(&self) -> String {
        let pages = FilePages::new(&self.file.path);
        match self.file.source.text() {
            Some(_) => pages.line(self.function.span.start.line),
            None => pages.part(0),
        }
    }

    pub fn state(&self) -> State {
        match (self.function.entry.hit(), super::is_covered(&self.totals)) {
            (false, _) => State::Missed,
            (true, false) => State::Partial,
            (true, true) => State::Hit,
        }
    }

    /// The CRAP score, which is high for code that is both complex and untested.
    fn risk(&self) -> u64 {
        let regions = &self.function.regions;
        // Go's data tell nothing of a function's shape but its blocks.
        let forks = match self.file.language {
            Language::Go => regions.len() / 2,
            Language::Rust => {
                let arms = regions
                    .iter()
                    .filter(|region| region.kind == RegionKind::Arm);
                self.function.branches.len() + arms.count().saturating_sub(1)
            }
        };
        let complexity = (1 + forks) as f64;
        let missed = 1.0 - self.totals.regions.percent().unwrap_or(100.0) / 100.0;
        (complexity.powi(2) * missed.powi(3) + complexity).round() as u64
    }
}

#[derive(Template)]
#[template(path = "function_table.html")]
pub struct Table<'a> {
    pub site: &'a Site<'a>,
    pub rows: Vec<Row<'a>>,
}

impl HtmlSafe for Table<'_> {}

#[derive(Template)]
#[template(path = "functions.html")]
pub struct Page<'a> {
    site: &'a Site<'a>,
    table: Table<'a>,
    total: usize,
}

impl<'a> Page<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        let files = site.report.files.par_iter();
        let mut rows: Vec<_> = files
            .flat_map_iter(|file| {
                file.named_functions()
                    .map(move |function| Row::new(file, function))
            })
            .collect();
        rows.sort_by_key(|Row { totals, .. }| {
            Reverse([totals.lines, totals.regions, totals.branches].map(|ratio| ratio.missed()))
        });
        let total = rows.len();
        rows.truncate(MAX_ROWS);
        rows.shrink_to_fit();
        Self {
            site,
            table: Table { site, rows },
            total,
        }
    }

    /// The first `count` functions that have missed code.
    pub fn worst(&self, count: usize) -> Table<'a> {
        let rows = self.table.rows.iter().filter(|row| row.state().is_gap());
        Table {
            site: self.site,
            rows: rows.take(count).cloned().collect(),
        }
    }

    fn tab(&self) -> Tab {
        Tab::Functions
    }
}
