//! A package's blob in a meta file.
//!
//! A blob usually holds one build of a package. Go needs package paths to be unique in a meta
//! file, so `merge -pcombine` puts the builds that share a path into one blob, function after
//! function, and the extension says where each build ends.

use super::cursor::{Cursor, text};
use super::hash::{Fnv, Hasher};
use super::strings::{Strings, StringsBuilder};
use super::{appender, extension};
use crate::error::{require, require_match};
use crate::{DecodeError, Function, Package, Position, Span, Unit};
use byteorder::{ByteOrder, LittleEndian};
use cover_runtime::format::meta::PackageHeader;
use cover_runtime::format::{Hash, Output, length_of};
use md5::{Digest, Md5};
use std::ops::Range;

pub(crate) const HASH_FIELD: Range<usize> = 16..32;

impl Package {
    /// The package's blob, with its MD5 hash and, for Rust, the extension.
    pub fn encode(&self) -> Vec<u8> {
        encode(std::slice::from_ref(self))
    }

    /// Reads what [`Self::encode`] or Go wrote, and checks its hash.
    pub fn decode(blob: &[u8]) -> Result<Self, DecodeError> {
        let view = View::new(blob)?;
        view.verify()?;
        view.only_build()
    }
}

/// One blob for `builds`, which share a path and are at least one.
pub(crate) fn encode(builds: &[Package]) -> Vec<u8> {
    let mut strings = StringsBuilder::default();
    let first = &builds[0];
    let [_, path, name, module] =
        ["", &first.path, &first.name, &first.module].map(|text| strings.index(text));
    let (mut body, mut offsets) = (Vec::new(), Vec::new());
    for function in builds.iter().flat_map(|build| &build.functions) {
        offsets.push(body.len());
        let mut out = appender(&mut body);
        out.put_uleb(function.units.len() as u64);
        out.put_uleb(strings.index(&function.name).into());
        out.put_uleb(strings.index(&function.file).into());
        for number in function.units.iter().flat_map(unit_numbers) {
            out.put_uleb(number.into());
        }
        out.put_uleb(function.literal.into());
    }
    let records_length = body.len();
    let extended = builds.len() > 1 || first.rust.is_some();
    if extended {
        extension::write(builds, &mut strings, &mut body);
    }

    let body_at = PackageHeader::SIZE + 4 * offsets.len() + length_of(|out| strings.write(out));
    let header = PackageHeader {
        length: (body_at + body.len()) as u32,
        name,
        path,
        module,
        hash: Hash::default(),
        extension: if extended {
            (body_at + records_length) as u32
        } else {
            0
        },
        strings: strings.len() as u32,
        functions: offsets.len() as u32,
    };
    let mut blob = Vec::with_capacity(header.length as usize);
    {
        let mut out = appender(&mut blob);
        header.encode(&mut out);
        offsets
            .iter()
            .for_each(|offset| out.put_u32((body_at + offset) as u32));
        strings.write(&mut out);
        out.put(&body);
    }
    let hash = if extended {
        whole_hash(&blob)
    } else {
        let mut hasher = Md5::new();
        for text in [&first.path, &first.name, &first.module] {
            hasher.put(text.as_bytes());
        }
        for function in &first.functions {
            let names = [function.name.as_bytes(), function.file.as_bytes()];
            hash_function(&mut hasher, names, &function.units, function.literal);
        }
        hasher.finish()
    };
    blob[HASH_FIELD].copy_from_slice(&hash);
    blob
}

/// The hash in the header of `blob`, or zeros if it is too short to have one.
pub(crate) fn stored_hash(blob: &[u8]) -> Hash {
    blob.first_chunk()
        .map(|header| PackageHeader::decode(header).hash)
        .unwrap_or_default()
}

/// The hash of an extended blob covers every byte but its own.
fn whole_hash(blob: &[u8]) -> Hash {
    let digest = Md5::new_with_prefix(&blob[..HASH_FIELD.start]);
    digest
        .chain_update(&blob[HASH_FIELD.end..])
        .finalize()
        .into()
}

fn unit_numbers(unit: &Unit) -> [u32; 5] {
    let Span { start, end } = unit.span;
    [
        start.line,
        start.column,
        end.line,
        end.column,
        unit.statements,
    ]
}

/// Adds what Go hashes of a function.
fn hash_function(hasher: &mut impl Hasher, names: [&[u8]; 2], units: &[Unit], literal: bool) {
    names.iter().for_each(|name| hasher.put(name));
    for unit in units {
        hasher.put_numbers(unit_numbers(unit));
    }
    hasher.put_numbers([literal.into()]);
}

/// A blob whose header and strings have been read.
pub(crate) struct View<'a> {
    blob: &'a [u8],
    header: PackageHeader,
    offsets: &'a [u8],
    strings: Strings<'a>,
}

impl<'a> View<'a> {
    pub fn new(blob: &'a [u8]) -> Result<Self, DecodeError> {
        let mut cursor = Cursor::new(blob, "package tables");
        let header = PackageHeader::decode(cursor.array()?);
        require(
            header.length as usize == blob.len(),
            "a package has the wrong length",
        )?;
        let offsets = cursor.take(4 * u64::from(header.functions))?;
        let strings = Strings::read(&mut cursor, blob.len())?;
        Ok(Self {
            blob,
            header,
            offsets,
            strings,
        })
    }

    pub fn path(&self) -> Result<String, DecodeError> {
        self.strings.get(self.header.path).map(text)
    }

    pub fn name(&self) -> Result<String, DecodeError> {
        self.strings.get(self.header.name).map(text)
    }

    /// The number of builds in the blob, and whether the first is of a Rust crate.
    pub fn outline(&self) -> Result<(usize, bool), DecodeError> {
        self.extension()?.map_or(Ok((1, false)), extension::outline)
    }

    fn extension(&self) -> Result<Option<Cursor<'a>>, DecodeError> {
        let offset = Some(self.header.extension).filter(|&offset| offset != 0);
        offset
            .map(|offset| Cursor::at(self.blob, offset.into(), "package extension"))
            .transpose()
    }

    /// Each function's unit count, and the rest of its record.
    fn records(&self) -> impl Iterator<Item = Result<(usize, Cursor<'a>), DecodeError>> {
        // Records that overlap could make a small blob stand for any number of units.
        let mut room = self.blob.len();
        self.offsets.chunks_exact(4).map(move |offset| {
            let offset = LittleEndian::read_u32(offset).into();
            let mut record = Cursor::at(self.blob, offset, "function records")?;
            let units = record.count(5)?;
            room = room.checked_sub(5 * units + 4).ok_or(record.truncated())?;
            Ok((units, record))
        })
    }

    /// The index of each function's first unit among the blob's units, and then their number.
    pub fn unit_starts(&self) -> Result<Vec<u32>, DecodeError> {
        let mut starts = Vec::with_capacity(self.offsets.len() / 4 + 1);
        let mut total = 0;
        for record in self.records() {
            starts.push(total);
            total += record?.0 as u32;
        }
        starts.push(total);
        Ok(starts)
    }

    /// Calls `visit` with the name and file, the units and the literal flag of each function.
    fn each_function(
        &self,
        mut visit: impl FnMut([&[u8]; 2], &[Unit], bool),
    ) -> Result<(), DecodeError> {
        let mut units = Vec::new();
        for record in self.records() {
            let (count, mut record) = record?;
            let names = [
                self.strings.next(&mut record)?,
                self.strings.next(&mut record)?,
            ];
            units.clear();
            for _ in 0..count {
                let start = Position {
                    line: record.uleb32()?,
                    column: record.uleb32()?,
                };
                let end = Position {
                    line: record.uleb32()?,
                    column: record.uleb32()?,
                };
                units.push(Unit {
                    span: Span { start, end },
                    statements: record.uleb32()?,
                });
            }
            visit(names, &units, record.flag()?);
        }
        Ok(())
    }

    /// Checks the content against the hash in the header.
    pub fn verify(&self) -> Result<(), DecodeError> {
        let hash = self.header.hash;
        let matches = if self.header.extension != 0 {
            self.outline()?;
            whole_hash(self.blob) == hash
        } else {
            self.go_hash::<Fnv>()? == hash || self.go_hash::<Md5>()? == hash
        };
        require_match(matches, "package hash")
    }

    fn go_hash<H: Hasher>(&self) -> Result<Hash, DecodeError> {
        let (header, mut hasher) = (&self.header, H::default());
        for index in [header.path, header.name, header.module] {
            hasher.put(self.strings.get(index)?);
        }
        self.each_function(|names, units, literal| {
            hash_function(&mut hasher, names, units, literal);
        })?;
        Ok(hasher.finish())
    }

    pub fn builds(&self) -> Result<Vec<Package>, DecodeError> {
        let mut functions = Vec::with_capacity(self.offsets.len() / 4);
        self.each_function(|[name, file], units, literal| {
            let (name, file, units) = (text(name), text(file), units.to_vec());
            functions.push(Function {
                name,
                file,
                units,
                literal,
                detail: None,
            });
        })?;
        if let Some(cursor) = self.extension()? {
            return extension::read(cursor, &self.strings, self.header.path, functions);
        }
        let module = self.strings.get(self.header.module).map(text)?;
        Ok(vec![Package {
            path: self.path()?,
            name: self.name()?,
            module,
            functions,
            rust: None,
        }])
    }

    pub fn only_build(&self) -> Result<Package, DecodeError> {
        let several = |_| DecodeError::Invalid("a package holds several builds");
        let [package] = self.builds()?.try_into().map_err(several)?;
        Ok(package)
    }
}
