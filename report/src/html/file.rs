//! The page of a source file.

use super::functions::{Row, Table};
use super::listing::{Listing, State};
use super::names::{FilePages, LINES_PER_PAGE};
use super::output::Output;
use super::tree::Node;
use super::{Site, Tab};
use crate::Error;
use crate::model::{File, LineRange};
use askama::Template;

/// The lines that the browser lays out together; the style sheet estimates their height.
const LINES_PER_CHUNK: u32 = 100;

/// Where a file is in the tree.
pub struct Place<'a> {
    pub node: &'a Node<'a>,
    pub ancestors: &'a [&'a Node<'a>],
    pub previous: Option<&'a Node<'a>>,
    pub next: Option<&'a Node<'a>>,
}

#[derive(Template)]
#[template(path = "file.html")]
struct Page<'a> {
    site: &'a Site<'a>,
    file: &'a File,
    place: &'a Place<'a>,
    pages: &'a FilePages,
    listing: Option<&'a Listing<'a>>,
    part: u32,
    parts: u32,
}

/// Writes the page of `file`, or its pages if it is long.
pub fn write(site: &Site, file: &File, place: &Place, output: &Output) -> Result<(), Error> {
    let listing = Listing::new(site.report, file);
    let listing = listing.as_ref();
    let pages = &FilePages::new(&file.path);
    let parts = listing
        .map_or(0, Listing::line_count)
        .div_ceil(LINES_PER_PAGE)
        .max(1);
    (0..parts).try_for_each(|part| {
        let page = Page {
            site,
            file,
            place,
            pages,
            listing,
            part,
            parts,
        };
        output.write_with(&pages.part(part), |out| page.write_into(out))
    })
}

impl Page<'_> {
    fn tab(&self) -> Tab {
        Tab::Files
    }

    fn range(&self, part: u32) -> LineRange {
        let end = self.listing.map_or(0, Listing::line_count);
        LineRange {
            first: part * LINES_PER_PAGE + 1,
            last: end.min((part + 1) * LINES_PER_PAGE),
        }
    }

    fn chunks(&self) -> impl Iterator<Item = LineRange> {
        let page = self.range(self.part);
        let firsts = (page.first..=page.last).step_by(LINES_PER_CHUNK as usize);
        firsts.map(move |first| LineRange {
            first,
            last: page.last.min(first + LINES_PER_CHUNK - 1),
        })
    }

    /// The functions that begin on this page.
    fn functions(&self) -> impl Iterator<Item = Row<'_>> {
        let page = self.range(self.part);
        let functions = self.file.named_functions();
        functions
            .filter(move |function| (page.first..=page.last).contains(&function.span.start.line))
            .map(|function| Row::new(self.file, function))
    }

    fn function_table(&self) -> Table<'_> {
        let rows = self
            .file
            .named_functions()
            .map(|function| Row::new(self.file, function));
        Table {
            site: self.site,
            rows: rows.collect(),
        }
    }
}
