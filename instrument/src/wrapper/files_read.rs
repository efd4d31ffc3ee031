//! What the files that rustc read say about the files that we found.

use super::dep_info::DepInfo;
use super::error::Error;
use super::memory::Memory;
use super::rustc::Rustc;
use super::sources::{Naming, SourceFile, Sources, location};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::env;
use std::path::PathBuf;

/// rustc's list of files, with the user's paths for those in the shadow and without our own.
pub(super) fn read_dep_info(rustc: &Rustc) -> Result<DepInfo, Error> {
    let mut dep_info = DepInfo::read(&rustc.invocation.dep_info())?;
    let top = rustc.base.ancestors().last().unwrap_or(rustc.base);
    let mirror = rustc.shadow().path_of(top);
    let real = |path: PathBuf| {
        path.strip_prefix(&mirror)
            .map(|below| top.join(below))
            .unwrap_or(path)
    };
    dep_info.inputs = dep_info
        .inputs
        .into_iter()
        .map(real)
        .filter(|path| !path.starts_with(rustc.unit_dir))
        .collect();
    Ok(dep_info)
}

/// Compares the files that rustc read with those we found, and says whether to start again.
pub(super) fn learn_files(
    rustc: &Rustc,
    naming: &Naming,
    sources: &Sources,
    memory: &mut Memory,
) -> Result<bool, Error> {
    let inputs = read_dep_info(rustc)?.inputs;
    let spelled = inputs.iter().map(|path| rustc.base.join(path));
    let read: BTreeMap<_, _> = spelled
        .filter_map(|path| Some((location(&path)?, path)))
        .collect();
    let data: HashSet<_> = (sources.files.iter())
        .flat_map(|file| {
            file.plan
                .mentions
                .iter()
                .filter(|it| it.is_data)
                .map(|it| file.path.with_file_name("").join(&it.path))
        })
        .filter_map(|path| location(&path))
        .collect();
    let package_dir = env::var_os("CARGO_MANIFEST_DIR")
        .and_then(|path| dunce::canonicalize(path).ok())
        .unwrap_or_default();
    let is_extra = |path: &PathBuf| {
        let is_near = path.starts_with(&package_dir)
            || path.starts_with(&naming.settings.flavor.workspace_root);
        is_near
            && path.extension() == Some("rs".as_ref())
            && !data.contains(path)
            && naming.name(path).is_some()
            && sources
                .find(path)
                .is_none_or(|index| sources.files[index].is_extra)
    };
    let extras: BTreeSet<_> = read
        .iter()
        .filter(|(location, _)| is_extra(location))
        .map(|(_, path)| path.clone())
        .collect();
    let matters = |file: &&SourceFile| {
        memory.unread.contains(&file.location)
            || file
                .plan
                .candidates
                .iter()
                .any(|candidate| candidate.skip.is_none())
    };
    let unread = sources
        .files
        .iter()
        .filter(matters)
        .map(|file| &file.location);
    let unread: BTreeSet<_> = unread
        .filter(|location| !read.contains_key(*location))
        .cloned()
        .collect();
    let changed = extras != memory.extras || unread != memory.unread;
    (memory.extras, memory.unread) = (extras, unread);
    Ok(changed)
}
