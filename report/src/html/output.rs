//! Replaces a report as a whole, and deletes nothing that it did not write.
//!
//! Pages are written to a work directory beside the report, which then takes the report's place by
//! two renames. Each report lists its own files; anything else in it moves to its successor.

use crate::Error;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// Lists the files of a report, one a line.
const MANIFEST: &str = ".cover-files";

/// A report that is being written. Dropping it unpublished leaves the previous one as it was.
pub struct Output {
    target: PathBuf,
    work: PathBuf,
    new: PathBuf,
    old: PathBuf,
    written: Mutex<Vec<String>>,
    _lock: File,
}

fn failure(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Write {
        path: path.into(),
        source,
    }
}

impl Output {
    /// Waits for any other writer of `directory`, and clears up after one that was killed.
    pub fn begin(directory: &Path) -> Result<Self, Error> {
        fs::create_dir_all(directory).map_err(failure(directory))?;
        // If it is a link, the directory behind it is replaced, and the link stays.
        let target = directory.canonicalize().map_err(failure(directory))?;
        let name = target.file_name().unwrap_or_default().display();
        let work = target.with_file_name(format!(".{name}.cover-tmp"));
        let output = Self {
            _lock: lock(&work).map_err(failure(&work))?,
            new: work.join("new"),
            old: work.join("old"),
            written: Mutex::default(),
            target,
            work,
        };
        output.recover().map_err(failure(&output.work))?;
        Ok(output)
    }

    fn recover(&self) -> io::Result<()> {
        if self.old.exists() && self.new.exists() {
            self.restore_old()?;
        } else if self.old.exists() {
            self.retire_old()?;
        }
        if self.new.exists() {
            fs::remove_dir_all(&self.new)?;
        }
        fs::create_dir_all(&self.target)?;
        fs::create_dir_all(&self.new)
    }

    /// Adds a file to the new report.
    pub fn write(&self, name: &str, content: &str) -> Result<(), Error> {
        self.write_with(name, |out| out.write_all(content.as_bytes()))
    }

    /// Adds a file piece by piece, so that a long page is never in memory.
    pub fn write_with(
        &self,
        name: &str,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let written = File::create(self.new.join(name)).and_then(|file| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            write(&mut out)?;
            out.flush()
        });
        written.map_err(failure(&self.target.join(name)))?;
        self.written
            .lock()
            .expect("a push does not panic")
            .push(name.into());
        Ok(())
    }

    /// Puts the new report in the place of the previous one.
    pub fn publish(mut self) -> Result<(), Error> {
        let mut names = std::mem::take(self.written.get_mut().expect("a push does not panic"));
        names.sort_unstable();
        self.write(MANIFEST, &names.join("\n"))?;
        let (_, foreign) = sort_entries(&self.target).map_err(failure(&self.target))?;
        if let Some(name) = foreign.iter().find(|name| self.new.join(name).exists()) {
            return Err(Error::Foreign {
                path: self.target.join(name),
            });
        }
        self.swap().map_err(failure(&self.target))
    }

    fn swap(&self) -> io::Result<()> {
        fs::set_permissions(&self.new, fs::metadata(&self.target)?.permissions())?;
        fs::rename(&self.target, &self.old)?;
        match fs::rename(&self.new, &self.target) {
            Ok(()) => self.retire_old(),
            Err(error) => self.restore_old().and(Err(error)),
        }
    }

    fn restore_old(&self) -> io::Result<()> {
        if self.target.exists() {
            fs::remove_dir(&self.target)?;
        }
        fs::rename(&self.old, &self.target)
    }

    fn retire_old(&self) -> io::Result<()> {
        let (own, foreign) = sort_entries(&self.old)?;
        for name in foreign {
            fs::rename(self.old.join(&name), self.target.join(&name))?;
        }
        // The list goes last, so that a run which is killed here can be finished.
        for name in own {
            fs::remove_file(self.old.join(name))?;
        }
        fs::remove_dir_all(&self.old)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        // Whatever stays is cleared by the next run.
        let _ = fs::remove_dir_all(&self.new);
        let _ = fs::remove_file(self.work.join("lock"));
        let _ = fs::remove_dir(&self.work);
    }
}

/// Locks the work directory. Its holder removes the lock file at the end, so a writer that had to
/// wait starts again with a new one.
fn lock(work: &Path) -> io::Result<File> {
    loop {
        fs::create_dir_all(work)?;
        let file = File::create(work.join("lock"))?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => file.lock()?,
            // Some network file systems have no locks, which is no reason to write no report.
            Ok(()) | Err(fs::TryLockError::Error(_)) => return Ok(file),
        }
    }
}

/// The names in `directory` that its manifest lists, and those that it does not.
fn sort_entries(directory: &Path) -> io::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let manifest = match fs::read_to_string(directory.join(MANIFEST)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        other => other?,
    };
    let listed: HashSet<&Path> = manifest.lines().map(Path::new).collect();
    let mut names = Vec::new();
    for entry in fs::read_dir(directory)? {
        names.push(PathBuf::from(entry?.file_name()));
    }
    names.retain(|name| name != Path::new(MANIFEST));
    Ok(names.into_iter().partition(|name| listed.contains(&**name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn begin(directory: &Path, files: &[(&str, &str)]) -> Output {
        let output = Output::begin(directory).unwrap();
        files
            .iter()
            .for_each(|(name, text)| output.write(name, text).unwrap());
        output
    }

    fn contents(directory: &Path) -> Vec<String> {
        let (own, foreign) = sort_entries(directory).unwrap();
        let describe = |name: &PathBuf| {
            let text = fs::read_to_string(directory.join(name)).unwrap_or_default();
            format!("{}={text}", name.display())
        };
        let mut all: Vec<_> = own.iter().chain(&foreign).map(describe).collect();
        all.sort();
        all
    }

    fn published() -> (tempfile::TempDir, PathBuf) {
        let root = tempfile::tempdir().unwrap();
        let html = root.path().join("html");
        begin(&html, &[("index", "1"), ("gone", "1")])
            .publish()
            .unwrap();
        fs::write(html.join("CNAME"), "mine").unwrap();
        (root, html)
    }

    const PREVIOUS: [&str; 3] = ["CNAME=mine", "gone=1", "index=1"];

    #[test]
    fn replaces_its_own_files_and_keeps_the_rest() {
        let (root, html) = published();
        fs::create_dir(html.join(".git")).unwrap();
        fs::write(html.join(".git/HEAD"), "main").unwrap();
        begin(&html, &[("index", "2")]).publish().unwrap();
        assert_eq!(contents(&html), [".git=", "CNAME=mine", "index=2"]);
        assert_eq!(contents(&html.join(".git")), ["HEAD=main"]);
        assert_eq!(contents(root.path()), ["html="]);
    }

    #[test]
    fn a_failed_run_changes_nothing() {
        let (root, html) = published();
        drop(begin(&html, &[("index", "2")]));
        assert_eq!(contents(&html), PREVIOUS);
        let clash = begin(&html, &[("index", "2"), ("CNAME", "2")]).publish();
        assert!(matches!(clash, Err(Error::Foreign { path }) if path.ends_with("CNAME")));
        assert_eq!(contents(&html), PREVIOUS);
        assert_eq!(contents(root.path()), ["html="]);
    }

    #[test]
    fn the_next_run_recovers_from_a_kill_after_either_rename() {
        for (renames, expected) in [(1, &PREVIOUS[..]), (2, &["CNAME=mine", "index=2"])] {
            let (root, html) = published();
            let work = root.path().join(".html.cover-tmp");
            begin(&work.join("new"), &[("index", "2")])
                .publish()
                .unwrap();
            fs::rename(&html, work.join("old")).unwrap();
            if renames == 2 {
                fs::rename(work.join("new"), &html).unwrap();
            }
            drop(begin(&html, &[]));
            assert_eq!(contents(&html), expected);
        }
    }

    #[test]
    fn a_manifest_cannot_name_a_file_elsewhere() {
        let (root, html) = published();
        fs::write(root.path().join("other"), "mine").unwrap();
        fs::write(html.join(MANIFEST), "index\ngone\n../other\n../../other").unwrap();
        begin(&html, &[("index", "2")]).publish().unwrap();
        assert_eq!(contents(root.path()), ["html=", "other=mine"]);
    }
}
