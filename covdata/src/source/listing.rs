//! Listing directories that other processes are changing.
//!
//! Counts only ever move to a new file before the old one is removed, but a listing is not a
//! snapshot, and can miss both. So a merge replaces files under a lock that listings share, and a
//! directory that is changing is listed twice: a program that seals its run does so only once.

use super::STAGING_PREFIX;
use super::bundle::{self, Spool, is_bundle};
use super::{Kind, Name, Place, Source};
use crate::lock::ListingLock;
use crate::program::meta_name;
use crate::{Error, limits};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// How much of a directory is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Also the directories and bundles in it.
    #[default]
    Everything,
    /// Only its own files.
    OwnFiles,
}

/// Inputs that can be listed more than once.
pub(crate) struct Inputs<'a> {
    paths: &'a [PathBuf],
    home: Option<&'a Path>,
    canonical_home: Option<PathBuf>,
    reach: Reach,
    spool: Arc<Spool>,
    /// A bundle is unpacked once, since a stream cannot be read again.
    bundles: HashMap<PathBuf, Unpacked>,
}

type Unpacked = (Vec<Source>, Vec<PathBuf>);

#[derive(Default)]
pub(crate) struct Listing {
    /// In the order of the inputs, then by name.
    pub files: Vec<Source>,
    pub misnamed: Vec<PathBuf>,
    /// Every directory that was listed.
    pub directories: Vec<PathBuf>,
    visited: HashSet<PathBuf>,
}

impl<'a> Inputs<'a> {
    pub fn new(paths: &'a [PathBuf], home: Option<&'a Path>, reach: Reach) -> Self {
        Self {
            paths,
            home,
            canonical_home: home.and_then(|home| home.canonicalize().ok()),
            reach,
            spool: Arc::default(),
            bundles: HashMap::new(),
        }
    }

    /// Lists every input. Unusable bundles and links go to `problems`, each only the first time.
    pub fn list(&mut self, problems: &mut Vec<Error>) -> Result<Listing, Error> {
        let mut listing = Listing::default();
        for path in self.paths {
            if path.as_os_str() != "-"
                && fs::metadata(path)
                    .map_err(Error::io("read", path))?
                    .is_dir()
            {
                self.directory(path, Some(0), &mut listing, problems)?;
            } else {
                self.bundle(path, &mut listing, problems);
            }
        }
        if let Some(home) = self.home {
            self.directory(home, None, &mut listing, problems)?;
        }
        Ok(listing)
    }

    fn bundle(&mut self, path: &Path, listing: &mut Listing, problems: &mut Vec<Error>) {
        if !listing.visited.insert(path.to_owned()) {
            return;
        }
        let (files, misnamed) = self.bundles.entry(path.to_owned()).or_insert_with(|| {
            bundle::unpack(path, &self.spool)
                .map_err(|error| problems.push(error))
                .unwrap_or_default()
        });
        listing.files.extend_from_slice(files);
        listing.misnamed.extend_from_slice(misnamed);
    }

    /// `depth` is `None` for a home that is not an input.
    fn directory(
        &mut self,
        path: &Path,
        depth: Option<u64>,
        listing: &mut Listing,
        problems: &mut Vec<Error>,
    ) -> Result<(), Error> {
        let canonical = fs::canonicalize(path).map_err(Error::io("read", path))?;
        let is_home = self.canonical_home.as_ref() == Some(&canonical);
        if !listing.visited.insert(canonical) {
            return Ok(());
        }
        let _lock = ListingLock::shared(path);
        let entries = Entries::settled(path).map_err(Error::io("read", path))?;
        let place = Place {
            path: path.to_owned(),
            is_home,
            spool: None,
        };
        let place = Arc::new(place);
        let source = |name| Source {
            place: Arc::clone(&place),
            name,
            stored: (0, 0),
        };
        listing.files.extend(entries.files.into_iter().map(source));
        listing.misnamed.extend(entries.misnamed);
        listing.directories.push(path.to_owned());
        let Some(depth) = depth.filter(|_| self.reach == Reach::Everything) else {
            return Ok(());
        };
        for bundle in &entries.bundles {
            self.bundle(bundle, listing, problems);
        }
        for nested in &entries.directories {
            limits::DEPTH
                .check(depth + 1)
                .map_err(Error::in_file(nested))?;
            match self.directory(nested, Some(depth + 1), listing, problems) {
                Err(error) if error.is_not_found() => {}
                Err(error)
                    if !problems
                        .iter()
                        .any(|seen| seen.to_string() == error.to_string()) =>
                {
                    problems.push(error);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// What one directory holds.
#[derive(Default)]
struct Entries {
    files: Vec<Name>,
    misnamed: BTreeSet<PathBuf>,
    bundles: BTreeSet<PathBuf>,
    directories: BTreeSet<PathBuf>,
}

impl Entries {
    fn settled(dir: &Path) -> std::io::Result<Self> {
        /// Longer than the steps in which any file system keeps time.
        const QUIET: Duration = Duration::from_secs(3);
        let modified = || {
            fs::metadata(dir)
                .and_then(|metadata| metadata.modified())
                .ok()
        };
        let quiet_since = modified().filter(|time| time.elapsed().is_ok_and(|age| age > QUIET));
        let mut entries = Self::default();
        entries.add_all(dir)?;
        if quiet_since.is_none() || quiet_since != modified() {
            entries.add_all(dir)?;
            entries.add_late_meta_files(dir);
        }
        Ok(entries)
    }

    fn add_all(&mut self, dir: &Path) -> std::io::Result<()> {
        let known = self.files.len();
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if self.files[..known]
                .binary_search_by(|seen| (*seen.text).cmp(&name))
                .is_ok()
            {
                continue;
            }
            let kind = entry.file_type().and_then(|kind| match kind.is_symlink() {
                true => fs::metadata(entry.path())
                    .map(|metadata| metadata.file_type())
                    .or(Ok(kind)),
                false => Ok(kind),
            });
            let parsed = Name::parse(&name);
            match (kind, parsed) {
                // Only root can read `lost+found`, which is at the top of many a volume.
                _ if name.starts_with(STAGING_PREFIX) || name == "lost+found" => {}
                (Ok(kind), _) if kind.is_dir() => drop(self.directories.insert(entry.path())),
                // If its type is unknown it has just vanished, which reading it will deal with.
                (Err(_), Some(parsed)) => self.files.push(parsed),
                (Ok(kind), Some(parsed)) if kind.is_file() => self.files.push(parsed),
                (Ok(kind), None) if kind.is_file() && is_bundle(Path::new(&*name)) => {
                    self.bundles.insert(entry.path());
                }
                _ if Name::suggests_counters(&name) => drop(self.misnamed.insert(entry.path())),
                _ => {}
            }
        }
        self.files.sort_unstable_by(|a, b| a.text.cmp(&b.text));
        self.files.dedup();
        Ok(())
    }

    /// A listing can see the run of a program that has just started, and miss its meta file.
    fn add_late_meta_files(&mut self, dir: &Path) {
        let mut hashes: BTreeSet<_> = self
            .files
            .iter()
            .filter(|name| name.holds_runs())
            .map(|name| name.hash)
            .collect();
        for name in self.files.iter().filter(|name| name.kind == Kind::Meta) {
            hashes.remove(&name.hash);
        }
        let late = hashes
            .iter()
            .map(meta_name)
            .filter(|name| dir.join(name).is_file());
        self.files
            .extend(late.filter_map(|name| Name::parse(&name)));
    }
}
