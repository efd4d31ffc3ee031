//! Writes the HTML report for a command, and opens it.

use anyhow::Result;
use covdata::Data;
use cover_report::html;
use cover_report::model::{Report, Watermarks};
use cover_report::unused::Unused;
use std::path::Path;

/// Where and how a command writes its HTML report.
pub struct Html<'a> {
    /// The source root, after which the report is named.
    pub root: &'a Path,
    /// Gets the directory `html`.
    pub output_dir: &'a Path,
    /// Where figures change colour.
    pub watermarks: Watermarks,
    /// Whether to show it in a browser.
    pub open: bool,
}

impl Html<'_> {
    /// Writes `report`, which was built from `data`.
    pub fn write(&self, report: &Report, data: &Data, unused: Option<&Unused>) -> Result<()> {
        let root = self.root.canonicalize().unwrap_or_default();
        let title = root
            .file_name()
            .map_or("project".into(), |name| name.to_string_lossy());
        let options = html::Options {
            title: &title,
            watermarks: self.watermarks,
            data,
            unused,
        };
        let write = || html::write(report, &options, &self.output_dir.join("html"));
        let index = super::progress::show(|| "Writing the pages".into(), write)?;
        eprintln!("Report saved to {}", index.display());
        // The report is written by now, so a machine without a browser is no failure.
        if self.open
            && let Err(error) = opener::open_browser(&index)
        {
            eprintln!("warning: cannot open a browser: {error}");
        }
        Ok(())
    }
}
