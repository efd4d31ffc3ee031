//! Deciding which file's copy of a run is the one that counts.
//!
//! A file that went through `-pkg` holds its runs for some packages only. So packages are divided
//! into *classes* that every file holds wholly or not at all, and runs are claimed class by class.
//! Without such files there is one class.

use super::Programs;
use crate::Mode;
use crate::run_file::RunId;
use crate::select::{Filters, NEGATION, passes};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// What a file that `covdata` wrote says about its runs.
pub(super) struct Outline {
    pub path: PathBuf,
    pub mode: Mode,
    pub filters: Filters,
    /// The runs of each part, if it is a merged file.
    pub parts: Vec<Vec<RunId>>,
}

struct Class {
    /// What its packages pass, and no others.
    filters: Filters,
    /// The runs that merged files have claimed, and the index of each one's file.
    merged: HashMap<RunId, u32>,
    /// The parts that count, as indexes of a file and a part.
    winners: HashSet<(usize, usize)>,
    /// The runs that single files have claimed.
    single: Mutex<HashSet<RunId>>,
}

/// A part that shares runs with one that counts, and has others too.
struct Conflict {
    class: usize,
    file: usize,
    other: usize,
    runs: Vec<RunId>,
}

pub(super) struct Claims {
    classes: Vec<Class>,
    files: Vec<PathBuf>,
    indexes: HashMap<PathBuf, usize>,
    conflicts: Vec<Conflict>,
}

/// The packages for which some runs count: one set of further filters for each piece.
pub(super) type Portions = Vec<Filters>;

impl Claims {
    /// Lets the merged files claim their runs, largest first, so that each beats those it contains.
    pub fn settle(outlines: Vec<Outline>, programs: &Programs) -> Self {
        let mut classes = classes(&outlines, programs);
        let mut parts = Vec::new();
        for (file, outline) in outlines.iter().enumerate() {
            parts.extend(
                outline
                    .parts
                    .iter()
                    .enumerate()
                    .map(|(part, runs)| (outline, file, part, runs)),
            );
        }
        parts.sort_by_key(|&(outline, _, _, runs)| {
            (
                outline.mode == Mode::Set,
                Reverse(runs.len()),
                outline.filters.len(),
                outline.path.file_name(),
            )
        });
        let mut conflicts = Vec::new();
        for (index, class) in classes.iter_mut().enumerate() {
            for &(outline, file, part, runs) in parts
                .iter()
                .filter(|part| part.0.filters.is_subset(&class.filters))
            {
                if runs.iter().all(|run| class.merged.contains_key(run)) {
                    continue;
                }
                match runs.iter().find_map(|run| class.merged.get(run)) {
                    Some(&other) if outline.mode != Mode::Set => {
                        conflicts.push(Conflict {
                            class: index,
                            file,
                            other: other as usize,
                            runs: runs.clone(),
                        });
                    }
                    _ => {
                        class
                            .merged
                            .extend(runs.iter().map(|&run| (run, file as u32)));
                        class.winners.insert((file, part));
                    }
                }
            }
        }
        let files: Vec<_> = outlines.into_iter().map(|outline| outline.path).collect();
        Self {
            classes,
            indexes: files.iter().cloned().zip(0..).collect(),
            files,
            conflicts,
        }
    }

    /// The index of a file that was outlined.
    pub fn index(&self, path: &Path) -> Option<usize> {
        self.indexes.get(path).copied()
    }

    /// What counts of a part of a merged file.
    pub fn of_part(&self, file: usize, part: usize, filters: &Filters) -> Portions {
        self.portions(filters, |class| class.winners.contains(&(file, part)))
    }

    /// Claims what is left of a finished run.
    pub fn take(&self, run: RunId, filters: &Filters) -> Portions {
        self.portions(filters, |class| {
            !class.merged.contains_key(&run) && class.single.lock().unwrap().insert(run)
        })
    }

    /// What no finished copy of a run holds.
    pub fn unclaimed(&self, run: RunId, filters: &Filters) -> Portions {
        self.portions(filters, |class| !class.has(run))
    }

    fn portions(&self, filters: &Filters, counts: impl Fn(&Class) -> bool) -> Portions {
        let held = self
            .classes
            .iter()
            .filter(|class| filters.is_subset(&class.filters));
        let won: Vec<_> = held.clone().filter(|class| counts(class)).collect();
        if !won.is_empty() && won.len() == held.count() {
            return vec![Filters::new()];
        }
        won.into_iter().map(|class| class.filters.clone()).collect()
    }

    /// Once all files are read: each file that could not count although it has runs that no other
    /// has, with a file that it overlaps.
    pub fn overlaps(&self) -> BTreeSet<(&Path, &Path)> {
        let lost = self.conflicts.iter().filter(|conflict| {
            !conflict
                .runs
                .iter()
                .all(|&run| self.classes[conflict.class].has(run))
        });
        lost.map(|conflict| (&*self.files[conflict.file], &*self.files[conflict.other]))
            .collect()
    }
}

impl Class {
    fn has(&self, run: RunId) -> bool {
        self.merged.contains_key(&run) || self.single.lock().unwrap().contains(&run)
    }
}

fn classes(outlines: &[Outline], programs: &Programs) -> Vec<Class> {
    let filters = outlines.iter().flat_map(|outline| &outline.filters);
    let lists: BTreeSet<_> = filters
        .map(|filter| filter.strip_prefix(NEGATION).unwrap_or(filter))
        .collect();
    let describe = |path: &str| {
        let literal = |&list: &&str| {
            if passes(list, path) {
                list.to_owned()
            } else {
                format!("{NEGATION}{list}")
            }
        };
        lists.iter().map(literal).collect::<Filters>()
    };
    let mut described = BTreeSet::new();
    if lists.is_empty() {
        described.insert(Filters::new());
    } else {
        let packages = programs.all().flat_map(|program| &program.packages);
        described.extend(packages.map(|placed| describe(&placed.blob.path)));
    }
    let class = |filters| Class {
        filters,
        merged: HashMap::new(),
        winners: HashSet::new(),
        single: Mutex::default(),
    };
    described.into_iter().map(class).collect()
}
