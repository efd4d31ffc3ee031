//! Reports for a terminal or a log.

mod lists;
mod summary;
mod table;
mod text;

pub use lists::{write_gaps, write_missing_lines, write_skips};
pub use summary::{
    write_baseline, write_left_out, write_not_measured, write_patch, write_since_last_run,
};
pub use table::{Rows, write_table};
pub use text::write_text;

use crate::model::{Ratio, Watermarks};
use anstyle::{AnsiColor, Style};
use std::fmt::{self, Display};

const GOOD: Style = AnsiColor::Green.on_default();
const FAIR: Style = AnsiColor::Yellow.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const STRONG: Style = Style::new().bold();

/// What the output can show.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    /// Its columns, if it is a terminal.
    pub width: Option<usize>,
    /// Whether it takes colours.
    pub colour: bool,
    /// Where a figure's colour changes.
    pub watermarks: Watermarks,
}

impl Screen {
    fn paint(&self, style: Style, text: impl Display) -> impl Display {
        let style = if self.colour { style } else { Style::new() };
        fmt::from_fn(move |f| write!(f, "{style}{text}{style:#}"))
    }

    fn grade(&self, ratio: Ratio) -> Style {
        match ratio.percent() {
            None => Style::new(),
            Some(percent) if percent >= self.watermarks.high => GOOD,
            Some(percent) if percent >= self.watermarks.low => FAIR,
            Some(_) => BAD,
        }
    }
}
