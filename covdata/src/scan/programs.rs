//! The meta files of some inputs, and which one a counter file belongs to.

use super::{Mishaps, Request};
use crate::Error;
use crate::blob::Blobs;
use crate::program::{Program, meta_name};
use crate::run_file::RunFile;
use crate::source::{Buffer, Kind, Source};
use cover_runtime::format::Hash;
use cover_runtime::format::meta::MetaFileHeader;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// A program, and the directories that have its meta file.
type Found = (Arc<Program>, Vec<PathBuf>);

/// By meta hash. Go's `merge -pkg` gives one hash to the set and the count form of a program.
#[derive(Default)]
pub(crate) struct Programs(BTreeMap<Hash, Vec<Found>>);

impl Programs {
    /// The usable programs among `files`.
    pub fn usable(files: &[Source], request: Request) -> Self {
        Self::read(files, request, &mut Mishaps::default())
    }

    pub(super) fn read(files: &[Source], request: Request, mishaps: &mut Mishaps) -> Self {
        let mut copies = BTreeMap::<_, Vec<_>>::new();
        for file in files.iter().filter(|file| file.name.kind == Kind::Meta) {
            copies.entry(file.name.hash).or_default().push(file);
        }
        let blobs = Blobs::default();
        let read = |(hash, copies): (Hash, Vec<_>)| {
            let mut mishaps = Mishaps::default();
            (
                hash,
                read_copies(&copies, request.thorough, &blobs, &mut mishaps),
                mishaps,
            )
        };
        let mut programs = BTreeMap::new();
        for (hash, found, own) in copies.into_par_iter().map(read).collect::<Vec<_>>() {
            mishaps.absorb(own);
            programs.extend((!found.is_empty()).then_some((hash, found)));
        }
        for file in files {
            if let Some(found) = request.known.and_then(|known| known.0.get(&file.name.hash)) {
                programs
                    .entry(file.name.hash)
                    .or_insert_with(|| found.clone());
            }
        }
        Self(programs)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Program>> {
        self.0.values().flatten().map(|(program, _)| program)
    }

    /// The program of a counter file or live file.
    pub fn of(&self, source: &Source) -> Result<&Arc<Program>, Error> {
        let found = match self.0.get(&source.name.hash).map_or(&[][..], Vec::as_slice) {
            [only] => Some(only),
            several => several
                .iter()
                .find(|(_, places)| places.contains(&source.place.path)),
        };
        let orphan = || Error::Orphan {
            file: source.path(),
            meta: meta_name(&source.name.hash),
        };
        found.map(|(program, _)| program).ok_or_else(orphan)
    }

    /// Reads a counter file or live file.
    pub fn open<'a>(
        &self,
        source: &Source,
        buffer: &'a mut Buffer,
    ) -> Result<(&Arc<Program>, RunFile<'a>), Error> {
        let (bytes, program) = (source.read(buffer)?, self.of(source)?);
        Ok((
            program,
            RunFile::decode(bytes, &source.name, program).map_err(source.damaged())?,
        ))
    }
}

/// Reads meta files of one name. A fleet has thousands of copies of each, so one that starts like
/// a good copy and is as long is taken for the same.
fn read_copies(
    copies: &[&Source],
    thorough: bool,
    blobs: &Blobs,
    mishaps: &mut Mishaps,
) -> Vec<Found> {
    let (mut found, mut buffer) = (Vec::<Found>::new(), Buffer::default());
    let mut looks = Vec::new();
    for source in copies {
        let mut identify = || {
            let look = source.start_and_length::<{ MetaFileHeader::SIZE }>()?;
            // The home's copy is the one that will remain.
            let is_trusted = !thorough && !source.place.is_home;
            if let Some(&(_, index)) = looks.iter().find(|(seen, _)| is_trusted && *seen == look) {
                return Ok(index);
            }
            let program = Program::decode(
                blobs.read(source, look.1, &mut buffer)?,
                &source.name.hash,
                &source.path(),
                blobs,
            );
            let program = program.map_err(source.damaged())?;
            let index = found
                .iter()
                .position(|(seen, _)| seen.mode == program.mode)
                .unwrap_or(found.len());
            if index == found.len() {
                found.push((Arc::new(program), Vec::new()));
            }
            looks.push((look, index));
            Ok(index)
        };
        if let Some(index) = mishaps.check(source, identify()) {
            found[index].1.push(source.place.path.clone());
        }
    }
    found.sort_by_key(|(program, _)| program.mode);
    found
}
