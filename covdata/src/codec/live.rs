//! Live files, which a running program may be changing.

use super::counters::Args;
use super::cursor::Cursor;
use crate::DecodeError;
use crate::error::{require, require_version};
use crate::hits::Hits;
use crate::program::Program;
use cover_runtime::format::live::{self, LiveFileHeader};

/// The args and the counters of a live file of `program`.
pub(crate) fn decode<'a>(
    file: &'a [u8],
    program: &Program,
) -> Result<(Args<'a>, Hits), DecodeError> {
    let mut cursor = Cursor::new(file, "header");
    let header = LiveFileHeader::decode(cursor.array()?);
    require(
        header.magic == live::MAGIC,
        "it does not start like a live file",
    )?;
    require_version("header", header.version, live::VERSION)?;
    require(
        header.meta_hash == program.hash,
        "the hash in its header is not the one in its name",
    )?;
    require(
        header.packages as usize == program.packages.len(),
        "it has the wrong packages",
    )?;
    require(
        matches!(header.width, 1 | 8),
        "the width of its counters is unknown",
    )?;
    let args = Args::read(cursor.u32()?.into(), || cursor.string())?;
    let extents = read_extents(&mut cursor, &header, program)?;
    let tables_end = (file.len() - cursor.rest.len()) as u64;
    require(
        header.data_offset >= tables_end,
        "its counters overlap its header",
    )?;

    let mut data = Cursor::at(file, header.data_offset, "counters")?;
    data.clone().take(header.block_length)?;
    let mut counters = vec![0; program.units as usize];
    while program.units > 0
        && let Ok(block) = data.take(header.block_length)
    {
        add_block(block, &header, &extents, &mut counters);
    }
    // Part of a block is there while the file grows, but then nothing has counted in it.
    if program.units > 0 && data.rest.iter().any(|&byte| byte != 0) {
        return Err(data.truncated());
    }
    Ok((args, Hits::from_dense(&counters)))
}

/// The byte offset in a block and the number of counters of each extent, in the order of slots.
fn read_extents(
    cursor: &mut Cursor,
    header: &LiveFileHeader,
    program: &Program,
) -> Result<Vec<(usize, usize)>, DecodeError> {
    const MISFIT: &str = "its table of counters does not fit the meta file";
    let width = u64::from(header.width);
    require(
        u64::from(program.units) * width <= header.block_length,
        MISFIT,
    )?;
    let mut extents = Vec::new();
    for placed in &program.packages {
        let (offset, mut units) = (cursor.u64()?, 0);
        for _ in 0..cursor.u32()? {
            let start = offset.saturating_add(u64::from(cursor.u32()?) * width);
            let length = u64::from(cursor.u32()?);
            require(
                start.saturating_add(length * width) <= header.block_length,
                MISFIT,
            )?;
            units += length;
            if length > 0 {
                extents.push((start as usize, length as usize));
            }
        }
        require(units == u64::from(placed.blob.units()), MISFIT)?;
    }
    Ok(extents)
}

fn add_block(
    block: &[u8],
    header: &LiveFileHeader,
    extents: &[(usize, usize)],
    counters: &mut [u64],
) {
    let mut counters = counters.iter_mut();
    for &(start, length) in extents {
        let slots = &block[start..][..length * usize::from(header.width)];
        if header.width == 1 {
            slots
                .iter()
                .zip(&mut counters)
                .for_each(|(&flag, sum)| *sum |= u64::from(flag != 0));
            continue;
        }
        let read = if header.big_endian {
            u64::from_be_bytes
        } else {
            u64::from_le_bytes
        };
        for (&slot, sum) in slots.as_chunks().0.iter().zip(&mut counters) {
            *sum = sum.saturating_add(read(slot));
        }
    }
}
