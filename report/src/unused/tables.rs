//! The answer as tables, which the terminal and the HTML both show.

use super::{Item, Untested, Unused};
use crate::provenance::few;
use crate::words::count;

/// Some code under a heading.
pub(crate) struct Table<'a> {
    pub id: &'static str,
    pub title: &'static str,
    pub meaning: &'static str,
    pub rows: Vec<Row<'a>>,
}

pub(crate) struct Row<'a> {
    pub size: usize,
    pub name: &'a str,
    pub path: &'a str,
    pub line: u32,
    pub remark: String,
}

impl Table<'_> {
    /// Its extent, such as `3 functions, 40 lines`.
    pub fn extent(&self) -> String {
        let functions = self
            .rows
            .iter()
            .filter(|row| row.name != OTHER_CODE)
            .count();
        let lines = self.rows.iter().map(|row| row.size as u64).sum();
        format!(
            "{}, {}",
            count(functions as u64, "functions"),
            count(lines, "lines")
        )
    }
}

const OTHER_CODE: &str = "(other code)";

impl<'a> From<&Item<'a>> for Row<'a> {
    fn from(item: &Item<'a>) -> Self {
        let tested = (item.tested == Some(true)).then_some("tests call it");
        Self {
            size: item.size,
            name: item.function.unwrap_or(OTHER_CODE),
            path: item.path,
            line: item.line,
            remark: Vec::from_iter(item.reason.into_iter().chain(tested)).join("; "),
        }
    }
}

impl<'a> From<&Untested<'a>> for Row<'a> {
    fn from(untested: &Untested<'a>) -> Self {
        Self {
            size: untested.size,
            name: &untested.function.name,
            path: untested.path,
            line: untested.function.span.start.line,
            remark: format!("{}: {}", untested.reason, few(&untested.lines)),
        }
    }
}

impl Unused<'_> {
    pub(crate) fn tables(&self) -> Vec<Table<'_>> {
        let groups = self.groups.iter().map(|(status, items)| Table {
            id: status.name(),
            title: status.title(),
            meaning: status.meaning(),
            rows: items.iter().map(Row::from).collect(),
        });
        let untested = self.untested.iter().map(|all| Table {
            id: "untested",
            title: "Run in production, covered by no test",
            meaning: "The selected runs ran these lines, and the tests did not.",
            rows: all.iter().map(Row::from).collect(),
        });
        groups.chain(untested).collect()
    }
}
