//! Finds the innermost span around each of many lines in one pass.

use super::Span;
use std::iter::Peekable;
use std::vec;

/// Things whose spans nest, asked about ascending lines.
pub(crate) struct Holders<'a, T> {
    waiting: Peekable<vec::IntoIter<&'a T>>,
    open: Vec<&'a T>,
    span: fn(&T) -> Span,
}

impl<'a, T> Holders<'a, T> {
    /// `items` are by start.
    pub fn new(items: Vec<&'a T>, span: fn(&T) -> Span) -> Self {
        Self {
            waiting: items.into_iter().peekable(),
            open: Vec::new(),
            span,
        }
    }

    /// The last to begin of those that begin on or before `line` and end on or after it.
    pub fn at(&mut self, line: u32) -> Option<&'a T> {
        let span = self.span;
        while let Some(item) = self.waiting.next_if(|item| span(item).start.line <= line) {
            self.open.push(item);
        }
        while self
            .open
            .pop_if(|item| span(item).end.line < line)
            .is_some()
        {}
        self.open.last().copied()
    }
}
