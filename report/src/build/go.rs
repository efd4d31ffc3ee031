//! Gives Go's functions the hashes, regions and paths that Rust's come with.

use super::catalogue::Place;
use crate::error::MAX_GO_LINES;
use crate::sources::join;
use crate::{Error, Sources};
use covdata::{Function, FunctionDetail, FunctionKind, Region, RegionKind, SourceHash, Span};
use md5::{Digest, Md5};
use std::collections::HashMap;

/// The Go modules under the source root.
#[derive(Default)]
pub(super) struct Modules {
    /// The directory of each module path.
    dirs: HashMap<String, String>,
    repository_prefix: String,
}

impl Modules {
    pub fn find(sources: &Sources) -> Result<Self, Error> {
        let mut manifests = sources.find("go.mod")?;
        // Of two copies of a module, the one nearer the root is entered last.
        manifests.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        let manifests: Vec<_> = manifests.iter().map(String::as_str).collect();
        let texts = sources.read(&manifests)?;
        let dirs = manifests.iter().zip(texts).filter_map(|(manifest, text)| {
            Some((
                module_path(text.ok()?.as_str())?.into(),
                join(manifest, ".."),
            ))
        });
        Ok(Self {
            dirs: dirs.collect(),
            repository_prefix: sources.repository_prefix(),
        })
    }

    /// Where the file is that the data calls `IMPORT_PATH/NAME`.
    pub fn place(&self, file: &str) -> Place {
        let location = file
            .rmatch_indices('/')
            .find_map(|(slash, _)| Some(join(self.dirs.get(&file[..slash])?, &file[slash + 1..])));
        let path = match &location {
            Some(location) => join(&self.repository_prefix, location),
            None => file.into(),
        };
        // Files named on Go's command line are recorded with absolute paths.
        let location = location.or_else(|| file.starts_with('/').then(|| file.into()));
        Place { path, location }
    }
}

fn module_path(manifest: &str) -> Option<&str> {
    let code = manifest.lines().filter_map(|line| line.split("//").next());
    let words = code.flat_map(|line| line.split([' ', '\t', '(', '"']));
    words
        .filter(|word| !word.is_empty())
        .skip_while(|&word| word != "module")
        .nth(1)
}

/// Stands in for the hash of a file's text: equal when all its blocks are in the same places.
pub(super) fn file_hash<'a>(
    functions: impl Iterator<Item = &'a Function>,
) -> Result<SourceHash, Error> {
    let (mut digest, mut lines) = (Md5::new(), 0);
    for function in functions {
        hash_layout(&mut digest, function, 0);
        let spans = function.units.iter().map(|unit| unit.span);
        lines += spans
            .map(|span| u64::from(span.end.line.abs_diff(span.start.line)))
            .sum::<u64>();
        if lines > MAX_GO_LINES {
            return Err(Error::GoTooLong(function.file.clone()));
        }
    }
    Ok(SourceHash(digest.finalize().into()))
}

fn hash_layout(digest: &mut Md5, function: &Function, first_line: u32) {
    digest.update(&function.name);
    for unit in &function.units {
        let Span { start, end } = unit.span;
        let lines = [start.line, end.line].map(|line| line.wrapping_sub(first_line));
        for number in [
            lines[0],
            start.column,
            lines[1],
            end.column,
            unit.statements,
        ] {
            digest.update(number.to_le_bytes());
        }
    }
}

/// A region for each block that holds a statement, and the unit of the first block.
pub(super) fn detail(function: &Function) -> (FunctionDetail, u32) {
    let units = (0..).zip(&function.units);
    let first = units.clone().min_by_key(|(_, unit)| unit.span.start);
    let (entry, start) = first
        .map(|(index, unit)| (index, unit.span.start))
        .unwrap_or_default();
    let end = function
        .units
        .iter()
        .map(|unit| unit.span.end)
        .max()
        .unwrap_or_default();
    let mut digest = Md5::new();
    hash_layout(&mut digest, function, start.line);
    let blocks = units.filter(|(_, unit)| unit.statements > 0);
    let regions = blocks.map(|(index, unit)| Region {
        span: unit.span,
        token: index,
        kind: RegionKind::Statement,
        unit: index,
    });
    let detail = FunctionDetail {
        span: Span { start, end },
        hash: digest.finalize().into(),
        kind: if function.literal {
            FunctionKind::Fragment
        } else {
            FunctionKind::Function
        },
        regions: regions.collect(),
        ..FunctionDetail::default()
    };
    (detail, entry)
}
