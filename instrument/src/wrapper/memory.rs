//! What is kept about a compilation unit from one build to the next.

use super::error::{At, Error};
use super::expansion::Verdict;
use super::sources::{CandidateId, Sources};
use cover_runtime::format::live::Extent;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// All of it can be worked out again; it only saves time.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// The first slot and the room of each function, by its stable name.
    slots: BTreeMap<String, (u32, u32)>,
    pub verdicts: BTreeMap<String, Verdict>,
    /// What the answer depends on, and the indexes of the files that macros include as data.
    pub data_files: (String, Vec<usize>),
    /// Files that rustc read and that no declaration we can see leads to.
    pub extras: BTreeSet<PathBuf>,
    /// Files that we found and rustc did not read.
    pub unread: BTreeSet<PathBuf>,
}

/// Where the counters of the probed functions are.
pub(super) struct Layout {
    pub first_slots: HashMap<CandidateId, u32>,
    pub extents: Vec<Extent>,
    pub slots: u32,
}

/// Incremental builds get slots in steps of this many, since their number is part of a type.
const SLOT_STEP: u32 = 4096;

impl Memory {
    pub fn load(path: &Path) -> Self {
        std::fs::read(path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    pub fn save(&self, path: &Path) -> Result<(), Error> {
        std::fs::write(path, serde_json::to_vec(self).at(path)?).at(path)
    }

    /// In an incremental build a function keeps its slots while it fits in them, so that an edit
    /// changes no other function's text. Other builds depend on the sources alone.
    pub fn lay_out(&mut self, sources: &Sources, is_incremental: bool) -> Layout {
        let needed: u32 = sources
            .probed()
            .map(|(_, candidate)| candidate.function.units.len() as u32)
            .sum();
        let mut end = self
            .slots
            .values()
            .map(|(start, room)| start + room)
            .max()
            .unwrap_or(0);
        let mut old = std::mem::take(&mut self.slots);
        if !is_incremental || end > 2 * needed + SLOT_STEP {
            (old, end) = (BTreeMap::new(), 0);
        }
        let (mut names, mut first_slots, mut extents) =
            (sources.stable_names(), HashMap::new(), Vec::<Extent>::new());
        for (id, candidate) in sources.probed() {
            let (name, length) = (
                names.remove(&id).unwrap_or_default(),
                candidate.function.units.len() as u32,
            );
            let (start, room) = old
                .remove(&name)
                .filter(|&(_, room)| length <= room)
                .unwrap_or_else(|| {
                    end += length;
                    (end - length, length)
                });
            match extents
                .last_mut()
                .filter(|last| last.start + last.length == start)
            {
                Some(last) => last.length += length,
                None => extents.push(Extent { start, length }),
            }
            self.slots.insert(name, (start, room));
            first_slots.insert(id, start);
        }
        Layout {
            first_slots,
            extents,
            slots: if is_incremental {
                end.next_multiple_of(SLOT_STEP)
            } else {
                end
            },
        }
    }
}
