//! The answer for a terminal.

use super::Unused;
use crate::words::printable;
use std::io::{self, Write};

/// A longer name or place pushes the rest of its own row along, instead of widening the column.
const MAX_COLUMN: usize = 48;

/// Writes what the answer rests on, and then a table for each status.
pub fn write_text(unused: &Unused, out: &mut dyn Write) -> io::Result<()> {
    for (name, value) in unused.basis() {
        writeln!(out, "{:<10}{}", format!("{name}:"), printable(&value))?;
    }
    for note in &unused.notes {
        writeln!(out, "{:<10}{}", "Note:", printable(note))?;
    }
    for table in unused.tables() {
        writeln!(out, "\n{} ({})", table.title, table.extent())?;
        if table.rows.is_empty() {
            continue;
        }
        let head = ["Lines", "Function", "Where", ""].map(String::from);
        let rows = table.rows.iter().map(|row| {
            let place = format!("{}:{}", row.path, row.line);
            [&*row.size.to_string(), row.name, &place, &row.remark]
                .map(|cell| printable(cell).into())
        });
        let rows: Vec<[String; 4]> = [head].into_iter().chain(rows).collect();
        let [names, places] = [1, 2].map(|column| {
            let widths = rows.iter().map(|row| row[column].chars().count());
            widths.max().unwrap_or(0).min(MAX_COLUMN)
        });
        for [size, name, place, remark] in rows {
            let line = format!("{size:>7}  {name:<names$}  {place:<places$}  {remark}");
            writeln!(out, "{}", line.trim_end())?;
        }
    }
    Ok(())
}
