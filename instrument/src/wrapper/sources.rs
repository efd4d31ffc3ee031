//! Finds the files of a crate from its root, and plans each one's probes.

use super::settings::Settings;
use crate::rewrite::{self, Candidate, FilePlan, Options, Placement, Reason, Role, Site};
use covdata::SourceHash;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(super) struct SourceFile {
    /// As rustc would spell it, made absolute.
    pub path: PathBuf,
    /// See [`location`].
    pub location: PathBuf,
    /// Its name in reports, if it is in them.
    pub name: Option<String>,
    pub hash: SourceHash,
    pub plan: FilePlan,
    /// The unknown macro that declares it.
    pub site: Option<Rc<Site>>,
    /// Whether only the compiler's list of dependencies says that it belongs to the crate.
    pub is_extra: bool,
}

pub(super) struct Sources {
    /// The crate root comes first.
    pub files: Vec<SourceFile>,
    by_location: HashMap<PathBuf, usize>,
}

/// What identifies a source file: its real directory, and its name there. A link to a file is a
/// file of its own, since the paths in it are relative to the link.
pub(super) fn location(path: &Path) -> Option<PathBuf> {
    Some(
        dunce::canonicalize(path.parent()?)
            .ok()?
            .join(path.file_name()?),
    )
}

/// Decides which files are reported, and under what names.
pub(super) struct Naming<'a> {
    pub settings: &'a Settings,
    /// False for a crate of which nothing is measured.
    pub is_measured: bool,
}

impl Naming<'_> {
    pub fn name(&self, location: &Path) -> Option<String> {
        let flavor = &self.settings.flavor;
        let relative = pathdiff::diff_paths(location, &flavor.workspace_root)?;
        let name = relative
            .iter()
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/");
        let is_generated = self
            .settings
            .generated_dirs
            .iter()
            .any(|directory| location.starts_with(directory));
        (self.is_measured && (flavor.all_files || !is_generated && !covdata::is_test_path(&name)))
            .then_some(name)
    }
}

struct Pending {
    path: PathBuf,
    role: Role,
    skip: Option<Reason>,
    site: Option<Rc<Site>>,
    is_extra: bool,
}

impl Sources {
    /// `extras` are files that macros bring in under names we cannot work out.
    pub fn read(
        root: &Path,
        extras: &BTreeSet<PathBuf>,
        naming: &Naming,
        options: &Options,
    ) -> Self {
        let mut own_macros = HashSet::new();
        loop {
            let before = own_macros.len();
            let sources = Self::read_once(root, extras, naming, options, &mut own_macros);
            // A later file may shadow a standard macro that an earlier one uses.
            if own_macros.len() == before {
                return sources;
            }
        }
    }

    fn read_once(
        root: &Path,
        extras: &BTreeSet<PathBuf>,
        naming: &Naming,
        options: &Options,
        own_macros: &mut HashSet<String>,
    ) -> Self {
        let mut this = Self {
            files: Vec::new(),
            by_location: HashMap::new(),
        };
        let start = |path: &Path, is_extra| Pending {
            path: path.to_owned(),
            role: Role::Items(None),
            skip: None,
            site: None,
            is_extra,
        };
        let mut queue = VecDeque::from([start(root, false)]);
        // Live code goes first, so that a file that is also declared under a false `cfg` is live.
        let (mut skipped, mut extras) =
            (VecDeque::new(), extras.iter().map(|path| start(path, true)));
        while let Some(pending) = queue
            .pop_front()
            .or_else(|| skipped.pop_front())
            .or_else(|| extras.next())
        {
            let Some(location) =
                location(&pending.path).filter(|it| !this.by_location.contains_key(it))
            else {
                continue;
            };
            // What is wrong with a file that cannot be read is for the compiler to say.
            let Ok(text) = std::fs::read_to_string(&location) else {
                continue;
            };
            let name = naming.name(&location);
            let placement = Placement {
                role: pending.role,
                skip: pending.skip,
                is_test_path: name.is_none(),
            };
            let mut plan = rewrite::analyze(&text, &placement, options, own_macros);
            if pending.is_extra {
                let site = Rc::new(Site {
                    name: "a macro".into(),
                    frame: [0; 16],
                    lines: 0..=u32::MAX,
                    wraps_items: true,
                    is_in_macro: false,
                });
                plan.candidates
                    .iter_mut()
                    .for_each(|candidate| _ = candidate.site.get_or_insert_with(|| site.clone()));
            }
            for child in plan.children.drain(..) {
                let mut paths = child
                    .paths
                    .into_iter()
                    .map(|(path, role)| (pending.path.with_file_name("").join(path), role));
                if let Some((path, role)) = paths.find(|(path, _)| path.is_file()) {
                    let queue = if child.skip.is_some() {
                        &mut skipped
                    } else {
                        &mut queue
                    };
                    let site = child.site.or(pending.site.clone());
                    queue.push_back(Pending {
                        path,
                        role,
                        skip: child.skip,
                        site,
                        is_extra: false,
                    });
                }
            }
            this.by_location.insert(location.clone(), this.files.len());
            let Pending {
                path,
                site,
                is_extra,
                ..
            } = pending;
            this.files.push(SourceFile {
                path,
                location,
                name,
                hash: SourceHash::of(&text),
                plan,
                site,
                is_extra,
            });
        }
        this.skip_unused_macros();
        this.skip_unsafe_handovers();
        this
    }

    /// The index of the file that an absolute path leads to.
    pub fn find(&self, path: &Path) -> Option<usize> {
        self.by_location.get(&location(path)?).copied()
    }

    /// The candidates that are to be probed, with the indexes of their file and of themselves in it.
    pub fn probed(&self) -> impl Iterator<Item = (CandidateId, &Candidate)> {
        let all = self.files.iter().enumerate().flat_map(|(file, source)| {
            source
                .plan
                .candidates
                .iter()
                .enumerate()
                .map(move |(index, candidate)| ((file, index), candidate))
        });
        all.filter(|(_, candidate)| {
            candidate.skip.is_none() && !candidate.function.units.is_empty()
        })
    }

    pub fn candidate(&self, (file, index): CandidateId) -> &Candidate {
        &self.files[file].plan.candidates[index]
    }

    pub fn leave_out(&mut self, (file, index): CandidateId, reason: Reason) {
        self.files[file].plan.candidates[index].leave_out(reason);
    }

    /// A name for each probed candidate that edits elsewhere do not change.
    pub fn stable_names(&self) -> HashMap<CandidateId, String> {
        let mut names = HashMap::new();
        for (file, source) in self.files.iter().enumerate() {
            let mut seen = HashMap::<&str, usize>::new();
            for (index, candidate) in source.plan.candidates.iter().enumerate() {
                let ordinal = seen
                    .entry(&candidate.function.name)
                    .and_modify(|count| *count += 1)
                    .or_default();
                names.insert(
                    (file, index),
                    format!(
                        "{} {} {ordinal}",
                        source.name.as_deref().unwrap_or_default(),
                        candidate.function.name
                    ),
                );
            }
        }
        names
    }
}

/// The index of a file, and of a candidate in it.
pub(super) type CandidateId = (usize, usize);
