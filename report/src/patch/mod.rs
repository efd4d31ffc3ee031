//! Patch coverage: what is known of each line that a diff adds or changes.

mod measured;
mod outline;

use crate::diff::{Diff, Hunk};
use crate::model::{Language, Patch, PatchFile, PatchLine, PatchState, Report, SourceText};
use crate::sources::{join, relative};
use crate::{Config, Error, Scope, Sources};
use covdata::Data;
use outline::{Content, Outline};
use rayon::prelude::*;
use std::collections::HashSet;
use std::fs;
use std::path::Path;

/// Where the files of a diff are, and which of them count.
pub struct PatchContext<'a> {
    /// The sources that the report was built from.
    pub sources: &'a Sources,
    /// The scope that it was built with.
    pub scope: &'a Scope,
    /// Says what may go uncompiled.
    pub config: &'a Config,
    /// The data that it was built from.
    pub data: &'a Data,
    /// The workspace root relative to the repository root.
    pub workspace: &'a str,
}

/// A changed source file.
struct Change<'a> {
    path: String,
    language: Language,
    hunks: &'a [Hunk],
}

impl Patch {
    /// The coverage in `report` of what `diff` changes.
    pub fn new(report: &Report, diff: &Diff, context: &PatchContext) -> Result<Self, Error> {
        let unusable = |problem| Error::Diff {
            name: diff.name.clone(),
            problem,
        };
        let text_of = |change: &Change| report.file(&change.path)?.source.text();
        let changes = context.changes(report, diff);
        let mut seen = HashSet::new();
        if let Some(Change { path, .. }) = changes.iter().find(|change| !seen.insert(&change.path))
        {
            return Err(unusable(format!(
                "it changes {path} twice; make one diff of all the commits"
            )));
        }
        let (known, unknown): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| text_of(change).is_some());
        let allowances = Allowances(context.config);
        let measured = known.into_par_iter().filter_map(|change| {
            let (file, text) = (report.file(&change.path)?, text_of(change)?);
            Some(change.assess(text, |lines| {
                measured::lines(file, text, lines, &allowances)
            }))
        });

        let omitted = context.files_of_omitted_packages();
        let is_wanted =
            |change: &&Change| !omitted.contains(&change.path) && context.is_product(change);
        let unknown: Vec<_> = unknown.into_iter().filter(is_wanted).collect();
        let locations: Vec<_> = unknown
            .iter()
            .map(|change| context.location(&change.path))
            .collect();
        let texts = context
            .sources
            .read(&Vec::from_iter(locations.iter().map(String::as_str)))?;
        let unmeasured = unknown.into_par_iter().zip(texts).map(|(change, text)| {
            let text = text.map_err(|error| {
                format!("it changes {}, which cannot be read: {error}", change.path)
            })?;
            let reason = match report.file(&change.path) {
                Some(_) => "the file has changed since it was measured",
                None => "the file is in no crate that was built and reported",
            };
            let state = allowances.uncompiled(&relative(context.workspace, &change.path), reason);
            let outline = Outline::of(change.language, text.as_str());
            change.assess(&text, |lines| {
                let code = lines.filter(|&number| outline.at(number) == Content::Body);
                code.map(|number| PatchLine {
                    number,
                    state: state.clone(),
                })
                .collect()
            })
        });
        let files: Vec<_> = measured.chain(unmeasured).collect();
        let mut files = files
            .into_iter()
            .collect::<Result<Vec<_>, _>>()
            .map_err(unusable)?;
        files.retain(|file| !file.lines.is_empty());
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Self {
            base: diff.name.clone(),
            files,
        })
    }
}

impl PatchContext<'_> {
    /// The files of `diff` that gain lines, and are in the report or in one of its languages.
    fn changes<'a>(&self, report: &Report, diff: &'a Diff) -> Vec<Change<'a>> {
        let has_go = report
            .files
            .iter()
            .any(|file| file.language == Language::Go);
        let has_rust = report
            .files
            .iter()
            .any(|file| file.language == Language::Rust);
        let paths = || diff.files.iter().filter_map(|file| file.new_path.as_ref());
        let exists = |path: &str| self.sources.absolute(&self.location(path)).exists();
        // `diff.relative` makes git write paths from the workspace, not from the repository.
        let from_workspace = diff.merge_base.is_none()
            && !self.workspace.is_empty()
            && paths().all(|path| exists(&join(self.workspace, path)))
            && !paths().all(|path| exists(path));
        let dir = if from_workspace { self.workspace } else { "" };
        let growing = diff
            .files
            .iter()
            .filter(|file| file.hunks.iter().any(|hunk| !hunk.new.is_empty()));
        let changes = growing.filter_map(|file| {
            let path = join(dir, file.new_path.as_ref()?);
            let language = match report.file(&path) {
                Some(file) => file.language,
                None if has_rust && path.ends_with(".rs") => Language::Rust,
                None if has_go && path.ends_with(".go") => Language::Go,
                None => return None,
            };
            Some(Change {
                path,
                language,
                hunks: &file.hunks,
            })
        });
        changes.collect()
    }

    fn files_of_omitted_packages(&self) -> HashSet<String> {
        let packages = self.data.packages.iter().map(|counted| &counted.package);
        let omitted = packages.filter(|package| self.scope.omits_package(package));
        let crates = omitted.filter_map(|package| package.rust.as_ref());
        crates
            .flat_map(|info| {
                info.files
                    .iter()
                    .map(|file| join(&info.workspace, &file.path))
            })
            .collect()
    }

    fn location(&self, path: &str) -> String {
        join(
            self.sources.workspace_dir(self.workspace),
            &relative(self.workspace, path),
        )
    }

    /// Whether a file that has no usable data should have had some.
    fn is_product(&self, change: &Change) -> bool {
        let in_workspace = relative(self.workspace, &change.path);
        let absolute = self.sources.absolute(&self.location(&change.path));

        let is_test = covdata::is_test_path(&in_workspace) || in_workspace.ends_with("_test.go");
        let elsewhere = in_workspace.starts_with("../");
        !(is_test
            || is_build_script(&absolute)
            || elsewhere
            || self.scope.omits(&change.path, &in_workspace, &absolute))
    }
}

/// Whether `path` is its package's build script, or in a directory that the script has to itself.
fn is_build_script(path: &Path) -> bool {
    let manifest_in = |dir| Some((dir, fs::read_to_string(Path::join(dir, "Cargo.toml")).ok()?));
    let Some((package, manifest)) = path.ancestors().skip(1).find_map(manifest_in) else {
        return false;
    };
    let manifest: toml::Table = manifest.parse().unwrap_or_default();
    let named = manifest
        .get("package")
        .and_then(|package| package.get("build")?.as_str());
    let script = package.join(named.unwrap_or("build.rs"));
    let own_dir = script
        .parent()
        .filter(|&dir| dir != package && dir != package.join("src"));
    path == script || own_dir.is_some_and(|dir| path.starts_with(dir))
}

impl Change<'_> {
    /// Classifies the changed lines, once it is sure that the diff is of this text.
    fn assess(
        &self,
        text: &SourceText,
        classify: impl FnOnce(&mut dyn Iterator<Item = u32>) -> Vec<PatchLine>,
    ) -> Result<PatchFile, String> {
        let mut added = self
            .hunks
            .iter()
            .flat_map(|hunk| hunk.new.clone().zip(&hunk.added));
        // Mail and terminals change blanks, and git's filters may change line ends.
        let differs = |number, line: &str| {
            let source = text.line(number);
            source != line && !source.split_whitespace().eq(line.split_whitespace())
        };
        if let Some((number, _)) = added.find(|&(number, line)| differs(number, line)) {
            return Err(format!(
                "its line {number} of {} is not the one in the sources; make the diff from the revision that was measured",
                self.path
            ));
        }
        let mut numbers: Vec<_> = self
            .hunks
            .iter()
            .flat_map(|hunk| hunk.new.clone())
            .collect();
        numbers.sort_unstable();
        let changed = crate::model::line_ranges(numbers.iter().copied());
        Ok(PatchFile {
            path: self.path.clone(),
            changed,
            lines: classify(&mut numbers.into_iter()),
        })
    }
}

struct Allowances<'a>(&'a Config);

impl Allowances<'_> {
    /// The state of changed code that no build compiled, for `reason`.
    fn uncompiled(&self, in_workspace: &str, reason: &str) -> PatchState {
        let compact = |text: &str| text.replace(' ', "");
        let names_cfg =
            |cfg: &String| reason.contains("cfg") && compact(reason).contains(&compact(cfg));
        if self.0.allow_uncompiled.matches(in_workspace)
            || self.0.allow_uncompiled_cfg.iter().any(names_cfg)
        {
            PatchState::NotCounted(format!("allowed by the config: {reason}"))
        } else {
            PatchState::NotCompiled(reason.into())
        }
    }
}
