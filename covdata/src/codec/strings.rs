//! Go's string table.

use super::cursor::{Cursor, text};
use crate::{DecodeError, limits};
use cover_runtime::format::Output;
use std::cell::Cell;
use std::collections::HashMap;

/// A table that was read. It bounds how much text its entries are expanded to.
pub(super) struct Strings<'a> {
    entries: Vec<&'a [u8]>,
    container_length: u64,
    handed_out: Cell<u64>,
}

impl<'a> Strings<'a> {
    /// Reads a table that lies in a blob or file of `container_length` bytes.
    pub fn read(cursor: &mut Cursor<'a>, container_length: usize) -> Result<Self, DecodeError> {
        Ok(Self {
            entries: cursor.list(Cursor::string)?,
            container_length: container_length as u64,
            handed_out: Cell::new(0),
        })
    }

    pub fn get(&self, index: u32) -> Result<&'a [u8], DecodeError> {
        let missing = DecodeError::Invalid("a string index is out of range");
        let entry = *self.entries.get(index as usize).ok_or(missing)?;
        let total = self.handed_out.get() + entry.len() as u64;
        self.handed_out.set(total);
        if total > self.container_length {
            limits::NAME_EXPANSION.check(total / self.container_length)?;
            limits::FILE_BYTES.check(total)?;
        }
        Ok(entry)
    }

    /// The entry whose index is next in `cursor`.
    pub fn next(&self, cursor: &mut Cursor) -> Result<&'a [u8], DecodeError> {
        self.get(cursor.uleb32()?)
    }

    pub fn next_text(&self, cursor: &mut Cursor) -> Result<String, DecodeError> {
        self.next(cursor).map(text)
    }
}

/// A table being built, in order of first use.
#[derive(Default)]
pub(super) struct StringsBuilder<'a> {
    entries: Vec<&'a str>,
    indexes: HashMap<&'a str, u32>,
}

impl<'a> StringsBuilder<'a> {
    pub fn index(&mut self, text: &'a str) -> u32 {
        *self.indexes.entry(text).or_insert_with(|| {
            self.entries.push(text);
            self.entries.len() as u32 - 1
        })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn write(&self, out: &mut dyn Output) {
        out.put_uleb(self.entries.len() as u64);
        for entry in &self.entries {
            out.put_string(entry.as_bytes());
        }
    }
}
