//! What each byte of a file is drawn as, and the markup of a line of it.

use super::syntax::{self, Colour};
use crate::model::{File, Position, SourceText, Span};
use askama::filters::{Escaper, Html, HtmlSafe};
use std::cmp::Reverse;
use std::fmt::{self, Write};
use std::ops::Range;

/// What coverage says of a piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mark {
    Plain,
    /// It never ran.
    Missed,
    /// It is a branch that only ever went one way.
    OneSided,
}

/// A file's text with a colour and a mark for each byte.
pub struct Painted<'a> {
    text: &'a SourceText,
    colours: Vec<Option<Colour>>,
    marks: Vec<Mark>,
}

impl<'a> Painted<'a> {
    pub fn new(file: &File, text: &'a SourceText) -> Self {
        let length = text.as_str().len();
        let mut painted = Self {
            text,
            colours: vec![None; length],
            marks: vec![Mark::Plain; length],
        };
        for (range, colour) in syntax::tokens(file.language, text.as_str()) {
            painted.colours[range].fill(Some(colour));
        }

        let functions = file
            .named_functions()
            .map(|function| (function.span, function.entry.hit()));
        let regions = file
            .regions()
            .into_iter()
            .map(|region| (region.span, region.counter.hit()));
        let skips = file.skips.iter().map(|skip| (skip.span, true));
        let mut spans: Vec<_> = functions.chain(skips).chain(regions).collect();
        // Inner spans are painted over outer ones.
        spans.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        for (span, ran) in spans {
            let mark = if ran { Mark::Plain } else { Mark::Missed };
            painted.marks_of(span).fill(mark);
        }
        painted
    }

    /// Marks a branch that lacks an outcome, apart from any missed closure in it.
    pub fn mark_branch(&mut self, span: Span, reached: bool) {
        let marks = self.marks_of(span).iter_mut();
        for mark in marks.filter(|mark| **mark != Mark::Missed) {
            *mark = if reached {
                Mark::OneSided
            } else {
                Mark::Missed
            };
        }
    }

    fn marks_of(&mut self, span: Span) -> &mut [Mark] {
        let range = self.text.offset(span.start)..self.text.offset(span.end);
        self.marks.get_mut(range).unwrap_or_default()
    }

    /// Whether the code at `position` never ran.
    pub fn is_missed(&self, position: Position) -> bool {
        self.marks.get(self.text.offset(position)) == Some(&Mark::Missed)
    }

    /// Whether all of a line lies in code that never ran.
    pub fn is_line_missed(&self, line: u32) -> bool {
        let code = self.ranges(line).1;
        // A blank line is judged by its newline.
        let marks = self.marks.get(code.start..code.end.max(code.start + 1));
        marks.is_some_and(|marks| marks.iter().all(|&mark| mark == Mark::Missed))
    }

    /// The bytes of a line's indentation, and of the rest of it.
    fn ranges(&self, line: u32) -> (Range<usize>, Range<usize>) {
        let start = self.text.line_start(line);
        let text = self.text.line(line);
        let code = start
            + text
                .bytes()
                .take_while(|&byte| byte == b' ' || byte == b'\t')
                .count();
        (start..code, code..start + text.len())
    }

    /// The length of a line in bytes.
    pub fn length(&self, line: u32) -> usize {
        self.text.line(line).len()
    }

    /// A line as markup.
    pub fn code(&self, line: u32) -> Code<'_> {
        Code {
            painted: self,
            line,
        }
    }
}

/// Displays as the escaped text of a line, in elements for its marks and colours.
pub struct Code<'a> {
    painted: &'a Painted<'a>,
    line: u32,
}

impl HtmlSafe for Code<'_> {}

impl fmt::Display for Code<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A line is dozens of small pieces, and a formatter is slow to take them one by one.
        let mut line = String::with_capacity(512);
        self.write_marks(&mut line)?;
        out.write_str(&line)
    }
}

impl Code<'_> {
    fn write_marks(&self, out: &mut String) -> fmt::Result {
        let (indentation, code) = self.painted.ranges(self.line);
        out.push_str(&self.painted.text.as_str()[indentation]);
        let marks = &self.painted.marks[code.clone()];
        // If all of a line is missed, its own colour says so.
        if [Mark::Plain, Mark::Missed]
            .iter()
            .any(|&only| marks.iter().all(|&mark| mark == only))
        {
            return self.write_colours(out, code);
        }
        for (range, mark) in runs(&self.painted.marks, code) {
            let (open, close) = match mark {
                Mark::Plain => ("", ""),
                Mark::Missed => ("<mark>", "</mark>"),
                Mark::OneSided => ("<u>", "</u>"),
            };
            out.push_str(open);
            self.write_colours(out, range)?;
            out.push_str(close);
        }
        Ok(())
    }

    fn write_colours(&self, out: &mut String, range: Range<usize>) -> fmt::Result {
        for (range, colour) in runs(&self.painted.colours, range) {
            let text = &self.painted.text.as_str()[range];
            if let Some(colour) = colour {
                out.push_str("<i class=");
                out.push(colour.class());
                out.push('>');
                write_visibly(out, text)?;
                out.push_str("</i>");
            } else {
                write_visibly(out, text)?;
            }
        }
        Ok(())
    }
}

/// Splits `range` where `values` change.
fn runs<T: Copy + PartialEq>(
    values: &[T],
    range: Range<usize>,
) -> impl Iterator<Item = (Range<usize>, T)> {
    let mut end = range.start;
    values[range].chunk_by(T::eq).map(move |run| {
        end += run.len();
        (end - run.len()..end, run[0])
    })
}

/// Whether each byte may stand as it is between two tags.
const IS_PLAIN: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = b' ';
    while byte <= b'~' {
        table[byte as usize] = !matches!(byte, b'<' | b'&');
        byte += 1;
    }
    table
};

/// Escapes `text`, and spells out the characters that would break the line or reorder the code.
fn write_visibly(out: &mut String, mut text: &str) -> fmt::Result {
    while let Some(plain) = text.bytes().position(|byte| !IS_PLAIN[usize::from(byte)]) {
        out.push_str(&text[..plain]);
        let mut rest = text[plain..].chars();
        match rest.next().unwrap_or_default() {
            hidden if is_hidden(hidden) => {
                write!(out, "<i class=control>{}</i>", hidden.escape_unicode())?
            }
            other => Html.write_escaped_char(&mut *out, other)?,
        }
        text = rest.as_str();
    }
    out.write_str(text)
}

fn is_hidden(character: char) -> bool {
    let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || (character.is_control() && character != '\t')
}

#[test]
fn code_stays_text_and_hides_nothing() {
    let mut out = String::new();
    write_visibly(&mut out, "a<b>&lt;\té\r\u{202e}z").unwrap();
    let spelled = r"<i class=control>\u{d}</i><i class=control>\u{202e}</i>";
    assert_eq!(out, format!("a&#60;b>&#38;lt;\té{spelled}z"));
}
