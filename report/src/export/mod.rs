//! Reports for other programs.

pub mod cobertura;
pub mod codecov;
pub mod github;
pub mod go_profile;
pub mod json;
pub mod lcov;
pub mod markdown;

use crate::model::{File, Report};
use rayon::prelude::*;
use std::io::{self, Write};

/// How much an export holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Only the figures of each file.
    Summary,
    /// Everything but the records of functions.
    Lines,
    /// Everything.
    #[default]
    Functions,
}

/// Renders each listed file; see [`write_files`].
pub(crate) fn write_listed(
    report: &Report,
    separator: &str,
    out: &mut dyn Write,
    render: impl Fn(&File, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    write_files(
        &Vec::from_iter(report.listed_files()),
        separator,
        out,
        render,
    )
}

/// Renders files on all cores and writes them in order, holding only a batch in memory.
fn write_files(
    files: &[&File],
    separator: &str,
    out: &mut dyn Write,
    render: impl Fn(&File, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let mut before = "";
    for batch in files.chunks(128) {
        let rendered = batch.par_iter().map(|file| {
            let mut buffer = Vec::new();
            render(file, &mut buffer).map(|()| buffer)
        });
        for buffer in rendered.collect::<io::Result<Vec<_>>>()? {
            out.write_all(before.as_bytes())?;
            out.write_all(&buffer)?;
            before = separator;
        }
    }
    Ok(())
}
