//! Finding the files of some inputs, and fetching their bytes.
//!
//! Files are read, never mapped: that is several times as fast on a fleet, and one that another process
//! truncates gives an error instead of a signal.

mod bundle;
mod listing;
mod name;

pub(crate) use bundle::is_bundle;
pub(crate) use listing::{Inputs, Listing, Reach};
pub(crate) use name::{Kind, Name};

use crate::{DecodeError, Error, limits};
use bundle::Spool;
use bytes::Bytes;
use memmap2::MmapOptions;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

/// Starts the name of a directory in which a result is being put together. Readers skip it.
pub(crate) const STAGING_PREFIX: &str = "tmp.covdata";

/// A directory, or a directory in a bundle.
pub(crate) struct Place {
    /// As the user would write it.
    pub path: PathBuf,
    /// Whether this is the directory that the result will be written to.
    pub is_home: bool,
    spool: Option<Arc<Spool>>,
}

/// A coverage file that was seen. It may be gone by the time it is read.
#[derive(Clone)]
pub(crate) struct Source {
    pub place: Arc<Place>,
    pub name: Name,
    /// Its offset and length in the place's spool.
    stored: (u64, u64),
}

/// Holds one file at a time.
#[derive(Default)]
pub(crate) struct Buffer(Vec<u8>);

impl Source {
    pub fn path(&self) -> PathBuf {
        self.place.path.join(&*self.name.text)
    }

    /// Names this file in an error, for use with `map_err`.
    pub fn damaged(&self) -> impl Fn(DecodeError) -> Error + '_ {
        |cause| Error::Unusable {
            file: self.path(),
            cause,
        }
    }

    /// The first bytes, padded with zeros, and the length of the file.
    pub fn start_and_length<const N: usize>(&self) -> Result<([u8; N], u64), Error> {
        let mut start = [0; N];
        let (_, length) = self.read_start(&mut start)?;
        Ok((start, length))
    }

    /// Fills as much of `start` as the file can. Returns how much that is, and the file's length.
    fn read_start(&self, start: &mut [u8]) -> Result<(usize, u64), Error> {
        let (offset, length) = self.stored;
        let lengths = match &self.place.spool {
            Some(spool) => {
                let wanted = start.len().min(length as usize);
                spool
                    .read(offset, &mut start[..wanted])
                    .map(|()| (wanted, length))
            }
            None => File::open(self.path())
                .and_then(|mut file| Ok((fill(&mut file, start)?, file.metadata()?.len()))),
        };
        lengths.map_err(Error::io("read", &self.path()))
    }

    /// Reads a file of about `length` bytes into memory of its own.
    pub fn read_to_keep(&self, length: u64) -> Result<Bytes, Error> {
        let path = self.path();
        limits::FILE_BYTES
            .check(length)
            .map_err(Error::in_file(&path))?;
        // Asking for all the pages at once takes half the time of a fault for each.
        let memory = MmapOptions::new()
            .len(length as usize)
            .populate()
            .map_anon();
        let mut memory = memory.map_err(Error::io("read", &path))?;
        let (filled, _) = self.read_start(&mut memory)?;
        Ok(Bytes::from_owner(memory).slice(..filled))
    }

    pub fn read<'a>(&self, buffer: &'a mut Buffer) -> Result<&'a [u8], Error> {
        let path = self.path();
        let failed = Error::io("read", &path);
        if let Some(spool) = &self.place.spool {
            let (offset, length) = self.stored;
            buffer.0.resize(length as usize, 0);
            spool.read(offset, &mut buffer.0).map_err(failed)?;
            return Ok(&buffer.0);
        }
        let file = File::open(&path).map_err(&failed)?;
        let mut reader = &file;
        let mut filled = fill(&mut reader, &mut buffer.0).map_err(&failed)?;
        // The size is asked for only if the buffer is too small, which saves a system call a file.
        while filled == buffer.0.len() {
            let size = file.metadata().map_err(&failed)?.len().max(filled as u64);
            limits::FILE_BYTES
                .check(size)
                .map_err(Error::in_file(&path))?;
            buffer.0.resize(size as usize + 4096, 0);
            filled += fill(&mut reader, &mut buffer.0[filled..]).map_err(&failed)?;
        }
        Ok(&buffer.0[..filled])
    }
}

/// Reads until `buffer` is full or the file ends.
fn fill(reader: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(length) => filled += length,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
