//! A Rust file cut into the parts whose changes have different reach. It holds names and hashes.

mod reader;

use super::tokens::Hash;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The frame in order, as the line and hash of each item or head of one.
    pub frame: Vec<(u32, Hash)>,
    /// The bodies that the frame leaves out, in order.
    pub functions: Vec<Function>,
    /// The frame of code under `cfg(test)`.
    pub test_frame: Vec<(u32, Hash)>,
    pub tests: Vec<TestFunction>,
    pub docs: Vec<Doc>,
    /// Whether some documentation is in attributes, which makes the lines of doctests unreliable.
    pub has_doc_attributes: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// As in [`covdata::Function::name`].
    pub name: String,
    pub hash: Hash,
    /// Whether the body decides the type that it returns, as with `async` and `impl Trait`.
    pub is_opaque: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TestFunction {
    /// Its path within the file.
    pub name: String,
    pub hash: Hash,
    /// Whether a macro makes the test, and so may name it otherwise.
    pub is_generated: bool,
}

/// Adjacent doc comments.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Doc {
    pub lines: Range<u32>,
    pub hash: Hash,
}

impl Outline {
    /// The line in `old` of the doctest on `line`, if its documentation is as it was.
    pub fn earlier_line(&self, old: &Self, line: u32) -> Option<u32> {
        if self.docs == old.docs {
            return Some(line);
        }
        let index = self
            .docs
            .iter()
            .position(|doc| doc.lines.contains(&line))
            .filter(|_| !self.has_doc_attributes)?;
        let doc = &self.docs[index];
        let is_same = |other: &&Doc| other.hash == doc.hash;
        let earlier = old
            .docs
            .iter()
            .filter(is_same)
            .nth(self.docs[..index].iter().filter(is_same).count())?;
        Some(line - doc.lines.start + earlier.lines.start)
    }
}

#[cfg(test)]
mod tests;
