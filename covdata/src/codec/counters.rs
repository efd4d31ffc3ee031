//! Counter files, apart from their records.

use super::appender;
use super::cursor::Cursor;
use super::records::Records;
use super::strings::Strings;
use crate::error::{require, require_match, require_version};
use crate::hits::Hits;
use crate::program::Program;
use crate::{DecodeError, limits};
use byteorder::{ByteOrder, LittleEndian};
use cover_runtime::format::Hash;
use cover_runtime::format::args::{self, Arg};
use cover_runtime::format::counters::{self, CounterFileHeader, FOOTER_SIZE, SegmentHeader};

/// A file's args, sorted by key.
pub(crate) struct Args<'a>(pub Vec<Arg<'a>>);

impl<'a> Args<'a> {
    /// Reads `count` pairs.
    pub fn read(
        count: u64,
        mut next: impl FnMut() -> Result<&'a [u8], DecodeError>,
    ) -> Result<Self, DecodeError> {
        limits::ARGS.check(count)?;
        let mut pairs = Vec::with_capacity(count.min(16) as usize);
        for _ in 0..count {
            pairs.push((next()?, next()?));
        }
        pairs.sort_unstable_by_key(|pair| pair.0);
        require(
            pairs.windows(2).all(|two| two[0].0 != two[1].0),
            "an arg is given twice",
        )?;
        Ok(Self(pairs))
    }

    pub fn get(&self, key: &str) -> Option<&'a [u8]> {
        let found = self.0.binary_search_by_key(&key.as_bytes(), |pair| pair.0);
        found.ok().map(|index| self.0[index].1)
    }

    /// The decimal number under `key`.
    pub fn number(&self, key: &str) -> Result<Option<u64>, DecodeError> {
        let parse = |value| str::from_utf8(value).ok()?.parse().ok();
        let wrong = DecodeError::Invalid("an arg is not a number");
        self.get(key)
            .map(|value| parse(value).ok_or(wrong))
            .transpose()
    }
}

/// A segment, up to its first record.
pub(super) struct Segment<'a> {
    pub header: SegmentHeader,
    strings: &'a [u8],
    args: &'a [u8],
}

impl<'a> Segment<'a> {
    pub fn read(cursor: &mut Cursor<'a>) -> Result<Self, DecodeError> {
        let header = SegmentHeader::decode(cursor.array()?);
        let strings = cursor.take(header.strings_length.into())?;
        Ok(Self {
            header,
            strings,
            args: cursor.take(header.args_length.into())?,
        })
    }
}

/// The number of segments that a footer counts.
pub(super) fn read_footer(footer: &[u8; FOOTER_SIZE]) -> Option<u32> {
    footer
        .starts_with(&counters::MAGIC)
        .then(|| LittleEndian::read_u32(&footer[8..]))
}

/// The args of the first segment, and the records. Checks the checksum if the file is ours.
pub(crate) fn decode<'a>(
    file: &'a [u8],
    hash: &Hash,
) -> Result<(Args<'a>, Records<'a>), DecodeError> {
    let mut cursor = Cursor::new(file, "header");
    let header = CounterFileHeader::decode(cursor.array()?);
    require(
        header.magic == counters::MAGIC,
        "it does not start like a counter file",
    )?;
    require_version("header", header.version, counters::VERSION)?;
    require(
        header.meta_hash == *hash,
        "the hash in its header is not the one in its name",
    )?;
    let known = matches!(header.flavor, counters::FLAVOR_RAW | counters::FLAVOR_ULEB);
    require(known, "its flavour is unknown")?;
    let footer = cursor.rest.split_last_chunk();
    let footer = footer.and_then(|(body, footer)| Some((body, read_footer(footer)?)));
    let (body, segments) = footer.ok_or(DecodeError::Truncated("records, without a footer"))?;
    require(segments > 0, "its footer counts no segment")?;

    let segment = Segment::read(&mut Cursor::new(body, "args"))?;
    let strings = Strings::read(&mut Cursor::new(segment.strings, "args"), file.len())?;
    let mut table = Cursor::new(segment.args, "args");
    let args = Args::read(table.uleb()?, || strings.next(&mut table))?;
    // Either sign is enough, so that damage to one does not make the file pass for Go's.
    if strings.get(1) == Ok(args::CHECKSUM.as_bytes())
        || args
            .0
            .iter()
            .any(|(key, _)| key.starts_with(args::NAMESPACE.as_bytes()))
    {
        verify_checksum(file)?;
        let newest: u64 = args::CURRENT_VERSION.parse().expect("it is a number");
        require_version(
            "args table",
            args.number(args::VERSION)?.unwrap_or(0),
            newest,
        )?;
    }
    Ok((
        args,
        Records {
            header,
            segments,
            body,
        },
    ))
}

fn verify_checksum(file: &[u8]) -> Result<(), DecodeError> {
    let place = counters::checksum_digits(file);
    let digits = file
        .get(place.clone())
        .ok_or(DecodeError::Truncated("checksum"))?;
    let mut crc = crc32fast::Hasher::new();
    for part in [&file[..place.start], b"00000000", &file[place.end..]] {
        crc.update(part);
    }
    let matches = digits == format!("{:08x}", crc.finalize()).as_bytes();
    require_match(matches, "checksum")
}

/// A counter file of one segment, with a record for each function that has any of `hits`.
pub(crate) fn encode(program: &Program, args: &[Arg], hits: &Hits) -> Vec<u8> {
    let (mut file, mut records) = (Vec::new(), 0);
    {
        let mut out = appender(&mut file);
        counters::write_start(&mut out, &program.hash, args);
        let mut hits = hits.iter().peekable();
        for (package, placed) in (0..).zip(&program.packages) {
            let end = placed.base + placed.blob.units();
            while let Some(&(slot, _)) = hits.peek().filter(|hit| hit.0 < end) {
                let (function, units) = placed.blob.function_at(slot - placed.base);
                let counts = units.map(|unit| {
                    hits.next_if(|hit| hit.0 == placed.base + unit)
                        .map_or(0, |hit| hit.1)
                });
                counters::write_record(&mut out, package, function as u32, counts);
                records += 1;
            }
        }
        counters::write_footer(&mut out);
    }
    counters::finish(&mut file, records, crc32fast::hash);
    file
}

pub(crate) fn file_name(hash: &Hash, process: u64, time: u64) -> String {
    format!("{}{}.{process}.{time}", counters::PREFIX, hex::encode(hash))
}
