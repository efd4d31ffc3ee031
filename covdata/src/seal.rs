//! Finishing the runs of programs that could not do so themselves.

use crate::codec::counters::{self, Args};
use crate::codec::live;
use crate::lock::{WriterLock, inode, is_at};
use crate::program::Program;
use crate::run_file::RunState;
use crate::scan::{Programs, Request};
use crate::source::{Buffer, Inputs, Kind, Reach, Source};
use crate::sum::Grouping;
use crate::{Error, ReadOptions, atomic};
use cover_runtime::format::args;
use cover_runtime::format::live::Origin;
use rayon::prelude::*;
use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// Turns each live file in `dir` whose writer is gone into a sealed counter file, and says how many.
///
/// Copies of live files are left, since their runs may be going on elsewhere. So are unusable
/// files, for a read to report.
pub fn seal(dir: &Path) -> Result<usize, Error> {
    let _lock = WriterLock::take(dir)?;
    seal_locked(dir, None)
}

pub(crate) fn seal_locked(dir: &Path, known: Option<&Programs>) -> Result<usize, Error> {
    let (inputs, options) = ([dir.to_owned()], ReadOptions::default());
    let mut files = Inputs::new(&inputs, None, Reach::OwnFiles)
        .list(&mut Vec::new())?
        .files;
    let mut live: Vec<_> = files
        .extract_if(.., |file| matches!(file.name.kind, Kind::Live { .. }))
        .collect();
    live.sort_by_key(|file| file.name.hash);
    files.retain(|file| {
        live.binary_search_by_key(&file.name.hash, |live| live.name.hash)
            .is_ok()
    });
    files.extend_from_slice(&live);
    let programs = Programs::usable(
        &files,
        Request {
            known,
            ..Request::new(&inputs, &options, Grouping::Uncounted)
        },
    );
    let mut by_writer = HashMap::<_, Vec<_>>::new();
    for file in files
        .iter()
        .filter(|file| matches!(file.name.kind, Kind::Counters { .. }))
    {
        by_writer.entry(file.name.writer()).or_default().push(file);
    }
    let seal_one = |buffer: &mut Buffer, source: &Source| {
        let Kind::Live { run } = source.name.kind else {
            return Ok(0);
        };
        let Some((_lock, name, sealed)) = programs
            .of(source)
            .ok()
            .and_then(|program| abandoned(source, program, buffer))
        else {
            return Ok(0);
        };
        atomic::write_durably(&dir.join(name), |out| out.write_all(&sealed))?;
        let snapshots = by_writer
            .get(&source.name.writer())
            .into_iter()
            .flatten()
            .filter(|file| {
                programs.open(file, buffer).is_ok_and(|(_, file)| {
                    file.state == RunState::Unfinished && file.parts[0].runs == [run]
                })
            });
        snapshots
            .copied()
            .chain([source])
            .try_for_each(|file| atomic::remove(&file.path()))?;
        Ok(1)
    };
    live.par_iter().map_init(Buffer::default, seal_one).sum()
}

/// If `source` is an original without a writer: its lock, and the name and content that replace it.
fn abandoned(
    source: &Source,
    program: &Program,
    buffer: &mut Buffer,
) -> Option<(File, String, Vec<u8>)> {
    let path = source.path();
    // Over NFS, an exclusive lock needs a file that is open for writing.
    let file = File::options()
        .read(true)
        .write(true)
        .open(&path)
        .or_else(|_| File::open(&path))
        .ok()?;
    file.try_lock().ok()?;
    let (header, Args(mut pairs), hits) = live::decode(source.read(buffer).ok()?, program).ok()?;
    (is_at(&file, &path) && is_original(header.origin, &file.metadata().ok()?)).then_some(())?;
    // Nothing tells when the writer died. A late end errs towards "used".
    let end = nanoseconds(SystemTime::now());
    let digits = end.to_string();
    pairs.retain(|pair| {
        ![args::END, args::SNAPSHOT, args::CHECKSUM, args::VERSION]
            .map(str::as_bytes)
            .contains(&pair.0)
    });
    pairs.push((args::END.as_bytes(), digits.as_bytes()));
    let (hash, writer) = source.name.writer()?;
    Some((
        file,
        counters::file_name(&hash, writer, end),
        counters::encode(program, &pairs, &hits),
    ))
}

fn is_original(origin: Origin, metadata: &fs::Metadata) -> bool {
    origin.inode != 0
        && origin
            == Origin {
                inode: inode(metadata),
                created: metadata.created().map_or(0, nanoseconds),
            }
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_nanos() as u64)
}
