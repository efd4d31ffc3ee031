//! Makes the model from the data and the sources.

mod catalogue;
mod finish;
mod go;
mod record;
mod releases;
mod skips;
mod versions;

use crate::model::{File, Function, Language, Report, Source, SourceText};
use crate::{Error, Scope, Sources};
use catalogue::{Build, Entry};
use covdata::Data;
use rayon::prelude::*;
use record::{Extras, Record};
use releases::Foreign;
use std::collections::BTreeMap;
use std::io;

impl Report {
    /// The coverage of `sources` according to `data`.
    ///
    /// Where the data holds several versions of a file, the one that equals its source is reported,
    /// and the others count only for the functions that are unchanged in it.
    pub fn build(data: &Data, sources: &Sources, scope: &Scope) -> Result<Self, Error> {
        let entries = catalogue::catalogue(data, sources, scope)?;
        let locations: Vec<_> = entries
            .iter()
            .filter_map(|entry| entry.place.location.as_deref())
            .collect();
        let mut texts = sources.read(&locations)?.into_iter();
        let text = |entry: &Entry| {
            let text = entry.place.location.as_ref().and_then(|_| texts.next());
            text.unwrap_or_else(|| {
                Err(io::Error::other(
                    "no go.mod under the source root names its module",
                ))
            })
        };
        assemble(data, &entries, entries.iter().map(text).collect(), scope)
    }

    /// The coverage that `data` measured, whatever has become of its sources. It has no text.
    pub fn as_measured(data: &Data, sources: &Sources, scope: &Scope) -> Result<Self, Error> {
        let entries = catalogue::catalogue(data, sources, scope)?;
        let texts = entries
            .iter()
            .map(|_| Err(io::Error::other("it is of an earlier revision")));
        assemble(data, &entries, texts.collect(), scope)
    }
}

fn assemble(
    data: &Data,
    entries: &[Entry],
    texts: Vec<io::Result<SourceText>>,
    scope: &Scope,
) -> Result<Report, Error> {
    let clashes = |entry: &&Entry| entry.language == Language::Go && entry.versions.len() > 1;
    if let Some(entry) = entries.iter().find(clashes) {
        return Err(Error::GoVersions(entry.recorded_path.into()));
    }
    let choices = versions::choose(data, entries, texts);
    let mut foreign = Vec::new();
    for (entry, choice) in entries.iter().zip(&choices) {
        let chosen = choice.as_ref().map(|(hash, _)| hash);
        for (_, builds) in entry
            .versions
            .iter()
            .filter(|&(hash, _)| Some(hash) != chosen)
        {
            let path = &entry.place.path;
            foreign.extend(records(data, builds).map(|record| Foreign { path, record }));
        }
    }
    let united = entries
        .par_iter()
        .zip(choices)
        .filter_map(|(entry, choice)| {
            choice.map(|(hash, source)| unite(data, entry, &entry.versions[&hash], source))
        });
    let mut files: Vec<_> = united.collect();
    let left_out = releases::fold(data, &mut files, foreign);
    files
        .par_iter_mut()
        .for_each(|file| finish::finish(file, data.mode, scope));
    Ok(Report {
        mode: data.mode,
        totals: files.iter().map(|file| file.totals).sum(),
        files,
        runs: data.runs.count,
        suites: data.suites.clone(),
        left_out,
        patch: None,
        baseline: None,
        tests: None,
    })
}

fn records<'a>(data: &'a Data, builds: &'a [Build]) -> impl Iterator<Item = Record<'a>> {
    builds.iter().flat_map(move |build| {
        build
            .functions
            .iter()
            .map(move |&index| Record::new(data, build.package, index))
    })
}

/// Unites the builds of one version of a file.
fn unite(data: &Data, entry: &Entry, builds: &[Build], source: Source) -> File {
    let mut functions = BTreeMap::<_, Function>::new();
    for record in records(data, builds) {
        let key = (record.detail.span, record.detail.hash, record.detail.kind);
        record.add_to(
            functions.entry(key).or_insert_with(|| record.blank()),
            Extras::Add,
        );
    }
    let owners = builds.iter().map(|build| {
        let package = &data.packages[build.package].package;
        if package.rust.is_some() {
            &package.module
        } else {
            &package.path
        }
    });
    let mut crates = builds
        .iter()
        .flat_map(|build| &data.packages[build.package].package.rust);
    File {
        path: entry.place.path.clone(),
        recorded_path: entry.recorded_path.into(),
        package: owners.min().cloned().unwrap_or_default(),
        language: entry.language,
        source,
        functions: functions.into_values().collect(),
        lines: Vec::new(),
        skips: skips::unite(builds),
        mcdc: crates.any(|info| info.mcdc),
        totals: Default::default(),
    }
}
