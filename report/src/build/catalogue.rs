//! Sorts the data's functions by file, and by version of that file.

use super::go;
use crate::model::{Language, Skip};
use crate::sources::join;
use crate::{Error, Scope, Sources};
use covdata::{Data, Package, SourceHash};
use std::collections::{BTreeMap, HashMap, HashSet};

/// All that the data holds about one file.
pub(super) struct Entry<'a> {
    pub place: Place,
    pub recorded_path: &'a str,
    pub language: Language,
    pub versions: BTreeMap<SourceHash, Vec<Build<'a>>>,
}

/// Where a file is.
pub(super) struct Place {
    /// From the repository root.
    pub path: String,
    /// From the source root, if it is known to be there.
    pub location: Option<String>,
}

/// One package's compilation of a file.
pub(super) struct Build<'a> {
    /// The index in [`Data::packages`].
    pub package: usize,
    /// Indices in that package's functions.
    pub functions: Vec<usize>,
    pub skips: &'a [Skip],
}

/// The files in scope, by path.
pub(super) fn catalogue<'a>(
    data: &'a Data,
    sources: &Sources,
    scope: &Scope,
) -> Result<Vec<Entry<'a>>, Error> {
    let named: HashSet<_> = data
        .suites
        .iter()
        .flat_map(|suite| &suite.packages)
        .collect();
    let has_go = data
        .packages
        .iter()
        .any(|counted| counted.package.rust.is_none());
    let modules = if has_go {
        go::Modules::find(sources)?
    } else {
        go::Modules::default()
    };
    let mut workspace_dirs = HashMap::new();
    let mut entries = BTreeMap::new();
    let mut enter = |place: Place, recorded_path, language, hash, build| {
        let entry = entries.entry(place.path.clone()).or_insert_with(|| Entry {
            place,
            recorded_path,
            language,
            versions: BTreeMap::new(),
        });
        entry.versions.entry(hash).or_default().push(build);
    };
    for (index, counted) in data.packages.iter().enumerate() {
        let package: &Package = &counted.package;
        let mut by_file = BTreeMap::<&str, Vec<usize>>::new();
        for (index, function) in package.functions.iter().enumerate() {
            by_file.entry(&function.file).or_default().push(index);
        }
        let build = |functions, skips| Build {
            package: index,
            functions,
            skips,
        };
        let Some(info) = &package.rust else {
            for (file, functions) in by_file {
                let hash = go::file_hash(functions.iter().map(|&index| &package.functions[index]))?;
                enter(
                    modules.place(file),
                    file,
                    Language::Go,
                    hash,
                    build(functions, &[]),
                );
            }
            continue;
        };
        let is_dependency = !data.suites.is_empty() && !named.contains(&package.module);
        if is_dependency || scope.omits_package(package) {
            continue;
        }
        let find_dir = || sources.workspace_dir(&info.workspace);
        let dir = *workspace_dirs
            .entry(&info.workspace)
            .or_insert_with(find_dir);
        for file in &info.files {
            let path = join(&info.workspace, &file.path);
            let place = Place {
                path,
                location: Some(join(dir, &file.path)),
            };
            let functions = by_file.remove(&*file.path).unwrap_or_default();
            enter(
                place,
                &file.path,
                Language::Rust,
                file.hash,
                build(functions, &file.skips),
            );
        }
    }
    let in_scope = |entry: &Entry| {
        let Place { path, location } = &entry.place;
        let location = location.as_ref().unwrap_or(path);
        let in_workspace = match entry.language {
            Language::Rust => entry.recorded_path,
            Language::Go => location,
        };
        !scope.omits(path, in_workspace, &sources.absolute(location))
    };
    Ok(entries.into_values().filter(in_scope).collect())
}
