//! Meta files.

use crate::Mode;
use crate::codec::{appender, blob, hash::md5};
use cover_runtime::format::meta;

/// The name and content of the meta file of a program that consists of `blobs`.
pub fn meta_file(mode: Mode, blobs: &[&[u8]]) -> (String, Vec<u8>) {
    let (mut input, mut file) = (Vec::new(), Vec::new());
    let hashes = blobs.iter().map(|blob| blob::stored_hash(blob));
    meta::write_hash_input(
        &mut appender(&mut input),
        mode.byte(),
        meta::PER_BLOCK,
        hashes,
    );
    let hash = md5(&input);
    meta::write_file(
        &mut appender(&mut file),
        &hash,
        mode.byte(),
        meta::PER_BLOCK,
        blobs.iter().copied(),
    );
    (format!("{}{}", meta::PREFIX, hex::encode(hash)), file)
}
