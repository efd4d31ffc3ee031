//! LCOV, in the classic form that genhtml 1 and 2, diff-cover and Codecov all read.

use super::{Detail, write_listed};
use crate::model::{File, Ratio, Report};
use crate::words::printable;
use std::collections::HashMap;
use std::io::{self, Write};

/// Writes a record for each listed file.
pub fn write(report: &Report, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    write_listed(report, "", out, |file, out| write_record(file, detail, out))
}

fn write_record(file: &File, detail: Detail, out: &mut Vec<u8>) -> io::Result<()> {
    writeln!(out, "SF:{}", printable(&file.path))?;
    if detail == Detail::Functions {
        write_functions(file, out)?;
    }
    write_ratio("FN", file.totals.functions, out)?;
    if detail >= Detail::Lines {
        for line in &file.lines {
            writeln!(out, "DA:{},{}", line.number, line.count)?;
        }
        write_branches(file, out)?;
    }
    write_ratio("BR", file.totals.branches, out)?;
    write_ratio("L", file.totals.lines, out)?;
    writeln!(out, "end_of_record")
}

fn write_ratio(prefix: &str, ratio: Ratio, out: &mut Vec<u8>) -> io::Result<()> {
    writeln!(
        out,
        "{prefix}F:{}\n{prefix}H:{}",
        ratio.total, ratio.covered
    )
}

fn write_functions(file: &File, out: &mut Vec<u8>) -> io::Result<()> {
    let mut uses = HashMap::<_, u32>::new();
    let mut counts = Vec::new();
    for function in file.named_functions() {
        // diff-cover stops at a comma in a name, and genhtml at one name on two lines.
        let mut name = printable(&function.name).replace(',', ";");
        let uses = uses.entry(name.clone()).or_default();
        *uses += 1;
        if *uses > 1 {
            name += &format!("#{uses}");
        }
        // genhtml wants a DA for this line, and a signature is not coverable.
        let first = function
            .regions
            .first()
            .map_or(function.span, |region| region.span);
        writeln!(out, "FN:{},{name}", first.start.line)?;
        writeln!(counts, "FNDA:{},{name}", function.entry.count)?;
    }
    out.write_all(&counts)
}

fn write_branches(file: &File, out: &mut Vec<u8>) -> io::Result<()> {
    for (line, branches) in file.branches_by_line() {
        for (block, branch) in branches.into_iter().enumerate() {
            for (index, (_, counter)) in branch.outcomes().into_iter().enumerate() {
                match branch.reached() {
                    true => writeln!(out, "BRDA:{line},{block},{index},{}", counter.count)?,
                    false => writeln!(out, "BRDA:{line},{block},{index},-")?,
                }
            }
        }
    }
    Ok(())
}
