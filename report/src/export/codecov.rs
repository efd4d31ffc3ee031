//! Codecov's custom JSON: for each line a count, or a fraction if only some branches were taken.

use super::write_listed;
use crate::model::{File, Ratio, Report};
use std::io::{self, Write};

/// Writes the document.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write!(out, r#"{{"coverage":{{"#)?;
    write_listed(report, ",", out, write_file)?;
    writeln!(out, "}}}}")
}

fn write_file(file: &File, out: &mut Vec<u8>) -> io::Result<()> {
    let branches = file.branches_by_line();
    serde_json::to_writer(&mut *out, &file.path)?;
    write!(out, ":{{")?;
    for (index, line) in file.lines.iter().enumerate() {
        let on_line = branches.get(&line.number).into_iter().flatten();
        let taken: Ratio = on_line.map(|branch| branch.ratio()).sum();
        write!(
            out,
            r#"{}"{}":"#,
            if index == 0 { "" } else { "," },
            line.number
        )?;
        // Codecov reads 0/2 as a miss and 1/2 as run, so a fraction must not contradict the count.
        if line.hit() && taken.covered > 0 && taken.missed() > 0 {
            write!(out, r#""{}/{}""#, taken.covered, taken.total)?;
        } else {
            write!(out, "{}", line.count)?;
        }
    }
    write!(out, "}}")
}
