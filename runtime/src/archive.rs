//! A program's meta file and counters as a ustar stream, which `covdata` reads as a bundle.

use crate::format::args::Arg;
use crate::format::live::{self, Origin};
use crate::format::{Hash, Output, length_of, meta};
use crate::probe::WIDTH;
use crate::registry::{Crate, Crates};
use crate::text::Text;

const BLOCK: usize = 512;

/// Gives a slot's value from its crate, that crate's offset in a block in memory, and its index.
pub(crate) type ReadSlot<'a> = &'a dyn Fn(&Crate, usize, usize) -> u64;

pub(crate) fn live_name(meta_hash: &Hash, run: &Hash) -> Text<100> {
    let mut name = Text::new();
    name.add(live::PREFIX)
        .add_hex(meta_hash)
        .add(".")
        .add_hex(run);
    name
}

pub(crate) fn meta_name(meta_hash: &Hash) -> Text<100> {
    let mut name = Text::of(meta::PREFIX.as_bytes());
    name.add_hex(meta_hash);
    name
}

/// Writes one program's two files. The counters go out as a live file, since that has a fixed
/// length and so needs no buffer.
pub(crate) fn write_program(
    out: &mut dyn Output,
    crates: Crates,
    run: &Hash,
    args: &[Arg],
    alignment_in_memory: usize,
    read: ReadSlot,
) {
    let hash = crates.meta_hash();
    write_entry(out, &meta_name(&hash), &|out| crates.write_meta(out));
    write_entry(out, &live_name(&hash, run), &|out| {
        crates.write_live_start(out, Origin::default(), 1, args);
        for (krate, offset, _) in crates.remap(alignment_in_memory) {
            for slot in 0..krate.build.slots {
                let count = read(krate, offset, slot);
                match WIDTH {
                    1 => out.put(&[count as u8]),
                    _ => out.put(&count.to_ne_bytes()),
                }
            }
        }
    });
}

pub(crate) fn write_end(out: &mut dyn Output) {
    out.put(&[0; 2 * BLOCK]);
}

fn write_entry(out: &mut dyn Output, name: &Text<100>, content: &dyn Fn(&mut dyn Output)) {
    let length = length_of(content);
    let mut header = [0; BLOCK];
    let place = |header: &mut [u8; BLOCK], offset: usize, text: &[u8]| {
        header[offset..][..text.len()].copy_from_slice(text);
    };
    let octal = |value, width| Text::<16>::new().add_number(value, 8, width).clone();
    place(&mut header, 0, name.as_bytes());
    place(&mut header, 100, b"0000644\x000000000\x000000000");
    place(&mut header, 124, octal(length as u64, 11).as_bytes());
    // The time, the checksum as spaces while it is being summed, and the type of a plain file.
    place(&mut header, 136, b"00000000000\0        0");
    place(&mut header, 257, b"ustar\x0000");
    let checksum = header.iter().map(|&byte| u64::from(byte)).sum();
    place(&mut header, 148, octal(checksum, 6).add([0]).as_bytes());
    out.put(&header);
    content(out);
    out.put(&[0; BLOCK][..length.wrapping_neg() % BLOCK]);
}
