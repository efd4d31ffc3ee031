//! `covsuite.<id>`: what one `cargo cover` command ran, and how it ended.

use crate::codec::appender;
use crate::codec::cursor::Cursor;
use crate::error::{require, require_match, require_version};
use crate::{DecodeError, Error, write_atomically};
use cover_runtime::format::Output;
use std::path::Path;

pub(crate) const PREFIX: &str = "covsuite.";
const MAGIC: [u8; 4] = *b"\0cvs";
const VERSION: u32 = 1;

/// One `cargo cover` command. Gates need it to tell a failed or missing shard from a complete one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Suite {
    /// Random, as 32 hexadecimal digits. Copies of a suite count once.
    pub id: String,
    /// The subcommand and the arguments that chose what ran, such as `test --workspace`.
    pub selection: String,
    /// The Cargo packages to report on; other packages in the data were only dependencies.
    pub packages: Vec<String>,
    /// Whether the tests ran to the end and passed. False while they are running.
    pub passed: bool,
    /// The git commit of the sources, with `-dirty` after local changes.
    pub commit: Option<String>,
    /// When it began, in Unix nanoseconds.
    pub start: u64,
}

impl Suite {
    /// Writes the suite's file into `dir`, whole or not at all, replacing that of the same id.
    pub fn write(&self, dir: &Path) -> Result<(), Error> {
        let path = dir.join(self.file_name());
        check_id(&self.id).map_err(Error::in_file(&path))?;
        write_atomically(&path, |file| file.write_all(&self.encode()))
    }

    pub(crate) fn file_name(&self) -> String {
        format!("{PREFIX}{}", self.id)
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut file = Vec::new();
        {
            let mut out = appender(&mut file);
            out.put(&MAGIC);
            out.put_u32(VERSION);
            out.put_string(self.id.as_bytes());
            out.put_string(self.selection.as_bytes());
            for list in [&self.packages, self.commit.as_slice()] {
                out.put_uleb(list.len() as u64);
                list.iter().for_each(|text| out.put_string(text.as_bytes()));
            }
            out.put_uleb(self.passed.into());
            out.put_u64(self.start);
        }
        file.extend(crc32fast::hash(&file).to_le_bytes());
        file
    }

    pub(crate) fn decode(file: &[u8]) -> Result<Self, DecodeError> {
        let (content, checksum) = file
            .split_last_chunk()
            .ok_or(DecodeError::Truncated("header"))?;
        let mut cursor = Cursor::new(content, "description of a suite");
        require(
            *cursor.array()? == MAGIC,
            "it does not start like a suite file",
        )?;
        require_version("header", cursor.u32()?, VERSION)?;
        require_match(
            crc32fast::hash(content) == u32::from_le_bytes(*checksum),
            "checksum",
        )?;
        let suite = Self {
            id: cursor.text()?,
            selection: cursor.text()?,
            packages: cursor.list(Cursor::text)?,
            commit: cursor.list(Cursor::text)?.pop(),
            passed: cursor.flag()?,
            start: cursor.u64()?,
        };
        check_id(&suite.id)?;
        Ok(suite)
    }
}

/// An id becomes part of a file name, so it must not be able to name another place.
pub(crate) fn check_id(id: &str) -> Result<(), DecodeError> {
    let plain = id
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    require(
        plain && (1..=64).contains(&id.len()),
        "the suite's id is not a plain word",
    )
}
