//! Ways into the decoders for `cargo fuzz`. In such a build, checksums and hashes always match.

use crate::blob::Blobs;
use crate::codec::blob::View;
use crate::program::Program;
use crate::run_file::RunFile;
use crate::source::Name;
use crate::{Package, Suite};
use std::path::Path;

/// Decodes a meta file followed by another file of its program, split at the meta file's length.
pub fn file(bytes: &[u8]) {
    let _ = Suite::decode(bytes);
    let Some(header) = bytes
        .first_chunk()
        .map(cover_runtime::format::meta::MetaFileHeader::decode)
    else {
        return;
    };
    let Ok(program) = Program::decode(bytes, &header.hash, Path::new("fuzz"), &Blobs::default())
    else {
        return;
    };
    let (rest, hash) = (&bytes[header.length as usize..], hex::encode(header.hash));
    let _ = crate::codec::live::decode(rest, &program);
    let name = Name::parse(&format!("covcounters.{hash}.1.1")).expect("it is well formed");
    if let Ok(file) = RunFile::decode(rest, &name, &program) {
        if let crate::run_file::Counters::Records(records) = &file.counters {
            let mut counters = vec![0; program.units as usize];
            let added = records.add_to(&program, &mut counters);
            let one_by_one = records.hits(&program);
            assert_eq!(added.is_ok(), one_by_one.is_ok());
            assert_eq!(
                counters,
                one_by_one.unwrap_or_default().to_dense(program.units)
            );
        }
        let _ = file.counters.into_hits(file.parts.len(), &program);
    }
}

/// Decodes a blob, and checks that each build in it survives being encoded again.
pub fn package(bytes: &[u8]) {
    for build in View::new(bytes)
        .and_then(|view| view.builds())
        .unwrap_or_default()
    {
        if let Ok(again) = Package::decode(&build.encode()) {
            assert_eq!(again, build);
        }
    }
}
