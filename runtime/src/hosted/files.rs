//! Puts files into the coverage directory so that readers see them whole or not at all.

use crate::format::counters::{self, FOOTER_SIZE};
use crate::format::args::Arg;
use crate::format::meta::PackageHeader;
use crate::format::{Hash, Output, TEMPORARY_PREFIX, length_of};
use crate::registry::Crates;
use crate::sys::{self, Buffer, File, Path};
use crate::text::Text;
use crate::{archive, digest};

pub type Name = Text<100>;

pub struct Directory(pub Path);

impl Directory {
    pub fn path(&self, name: &Name) -> Path {
        let mut path = self.0.clone();
        path.add("/").add(name.as_bytes());
        path
    }

    fn create(&self) {
        let bytes = self.0.as_bytes();
        for end in (1..=bytes.len()).filter(|&end| matches!(bytes.get(end), None | Some(b'/' | b'\\'))) {
            sys::create_directory(&Path::of(&bytes[..end]));
        }
    }

    /// Fills a file under a random temporary name, then gives it `name`. The name is random
    /// because containers that share a volume share their process ids too.
    pub fn publish(&self, name: &Name, fill: &mut dyn FnMut(&File) -> Option<()>) -> Option<File> {
        let temporary = self.path(Name::new().add(TEMPORARY_PREFIX).add_hex(&sys::random()));
        let file = File::create(&temporary).or_else(|| {
            self.create();
            File::create(&temporary)
        })?;
        if fill(&file).and_then(|()| sys::rename(&temporary, &self.path(name))).is_none() {
            sys::remove(&temporary);
            return None;
        }
        Some(file)
    }

    /// Writes the meta file unless it is there.
    pub fn ensure_meta(&self, crates: Crates, hash: &Hash) -> Option<()> {
        let name = archive::meta_name(hash);
        if !sys::exists(&self.path(&name)) {
            let mut buffer = Buffer::new(length_of(|out| crates.write_meta(out)))?;
            crates.write_meta(&mut buffer);
            self.publish(&name, &mut |file| file.write_at(buffer.bytes(), 0))?;
        }
        Some(())
    }
}

/// A counter file that lists the functions that ran.
pub fn encode_counters(
    crates: Crates,
    hash: &Hash,
    args: &[Arg],
    read: archive::ReadSlot,
) -> Option<Buffer> {
    // A value takes at most 5 bytes, and a function has at least one slot for its 3 other values.
    let most_for_records = 20 * crates.map(|krate| krate.build.slots).sum::<usize>();
    let start = length_of(|out| counters::write_start(out, hash, args));
    let mut buffer = Buffer::new(start + most_for_records + FOOTER_SIZE)?;
    counters::write_start(&mut buffer, hash, args);
    let mut records = 0;
    for (package, (krate, offset, _)) in crates.remap(sys::page_size()).enumerate() {
        let mut extents = krate.build.extents.iter();
        let mut free = 0..0;
        for function in 0..krate.header()?.functions {
            // An extent holds whole functions.
            if free.is_empty() {
                free = extents.next().map(|extent| extent.start..extent.start + extent.length)?;
            }
            let slots = free.start..free.start + unit_count(krate.build.blob, function)?;
            free.start = slots.end;
            let counts = slots.map(|slot| read(krate, offset, slot as usize));
            if counts.clone().any(|count| count != 0) {
                counters::write_record(&mut buffer, package as u32, function, counts);
                records += 1;
            }
        }
    }
    counters::write_footer(&mut buffer);
    counters::finish(buffer.bytes(), records, digest::crc32);
    Some(buffer)
}

/// The first number in a function's record.
fn unit_count(blob: &[u8], function: u32) -> Option<u32> {
    let offset = blob.get(PackageHeader::SIZE + 4 * function as usize..)?.first_chunk()?;
    let mut count = 0;
    for (byte, shift) in blob.get(u32::from_le_bytes(*offset) as usize..)?.iter().zip([0, 7, 14, 21]) {
        count |= u32::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(count);
        }
    }
    None
}

impl Output for Buffer {
    fn put(&mut self, bytes: &[u8]) {
        self.append(bytes);
    }
}
