//! Where source text comes from. No path in the data can lead outside the allowed directories.

use crate::model::SourceText;
use crate::{Error, git};
use covdata::Data;
use rayon::prelude::*;
use std::path::{Component, Path, PathBuf};
use std::string::FromUtf8Error;
use std::{fs, io};

/// The sources of one revision: a directory, or a commit of the repository that holds it.
#[derive(Clone, Debug)]
pub struct Sources {
    root: PathBuf,
    /// The root and the other directories that may be read.
    allowed: Vec<PathBuf>,
    commit: Option<String>,
}

impl Sources {
    /// The files under `root`, which is a workspace or the repository around it. Paths that lead
    /// out of it are read only if they end under one of `extra_dirs`.
    pub fn new(root: &Path, extra_dirs: &[PathBuf]) -> Result<Self, Error> {
        let root = root.canonicalize().map_err(Error::reading(root))?;
        let extra = extra_dirs.iter().filter_map(|dir| dir.canonicalize().ok());
        let allowed = extra.chain([root.clone()]).collect();
        Ok(Self {
            root,
            allowed,
            commit: None,
        })
    }

    /// The same files as they are in `revision`.
    pub fn at_revision(self, revision: &str) -> Result<Self, Error> {
        let commit = Some(git::resolve(&self.root, revision)?);
        Ok(Self { commit, ..self })
    }

    /// The absolute root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The commit that is read, unless it is the files on disk.
    pub fn commit(&self) -> Option<&str> {
        self.commit.as_deref()
    }

    /// The place in the repository of the workspace that `data` measured. Of several, it is the
    /// one at the root, or else the outermost.
    pub fn workspace_of(&self, data: &Data) -> String {
        let crates = data
            .packages
            .iter()
            .filter_map(|counted| counted.package.rust.as_ref());
        let prefix = self.repository_prefix();
        let best = crates
            .map(|info| &info.workspace)
            .min_by_key(|&place| (*place != prefix, place.len()));
        best.cloned().unwrap_or(prefix)
    }

    /// Where the workspace lies under the root, given its place in the repository: there if the
    /// root is the repository, and otherwise at the root itself.
    pub fn workspace_dir<'a>(&self, workspace: &'a str) -> &'a str {
        let dir = self.root.join(workspace).canonicalize();
        let nested = dir.is_ok_and(|dir| dir.starts_with(&self.root));
        let is_workspace = self.root.ends_with(workspace) && self.root.join("Cargo.toml").exists();
        if nested && !is_workspace {
            workspace
        } else {
            ""
        }
    }

    /// The root's own place in its repository, with `/`.
    pub(crate) fn repository_prefix(&self) -> String {
        let top = git::repository_root(&self.root).unwrap_or(&self.root);
        let below = self.root.iter().skip(top.iter().count());
        below
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/")
    }

    /// The path that `location` has on disk, without following links.
    pub(crate) fn absolute(&self, location: &str) -> PathBuf {
        let mut path = PathBuf::new();
        for part in self.root.join(location).components() {
            match part {
                Component::ParentDir => drop(path.pop()),
                part => path.push(part),
            }
        }
        path
    }

    /// The text of each of `locations`, which are relative to the root.
    pub(crate) fn read(&self, locations: &[&str]) -> Result<Vec<io::Result<SourceText>>, Error> {
        let decode = |bytes: Vec<u8>| {
            let lossy = |error: FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into();
            SourceText::new(String::from_utf8(bytes).unwrap_or_else(lossy))
        };
        let Some(commit) = &self.commit else {
            let read = |location: &&str| self.read_from_disk(location).map(decode);
            return Ok(locations.par_iter().map(read).collect());
        };
        let top = git::repository_root(&self.root).unwrap_or(&self.root);
        let readable = |location: &str| {
            let path = self.absolute(location);
            self.allows(&path) && path.starts_with(top) && !location.contains(char::is_control)
        };
        let asked: Vec<_> = locations
            .iter()
            .copied()
            .filter(|path| readable(path))
            .collect();
        let mut answers = git::read_files(&self.root, commit, &asked)?.into_iter();
        let answer = |location: &&str| match readable(location).then(|| answers.next()).flatten() {
            Some(answer) => answer.map(decode),
            None => Err(outside()),
        };
        Ok(locations.iter().map(answer).collect())
    }

    /// The locations of the files with this name, outside hidden directories.
    pub(crate) fn find(&self, name: &str) -> Result<Vec<String>, Error> {
        if let Some(commit) = &self.commit {
            let mut files = git::list_files(&self.root, commit)?;
            files.retain(|path| path.rsplit('/').next() == Some(name));
            return Ok(files);
        }
        let (mut found, mut pending) = (Vec::new(), vec![String::new()]);
        while let Some(dir) = pending.pop() {
            for entry in fs::read_dir(self.root.join(&dir))
                .into_iter()
                .flatten()
                .flatten()
            {
                let file_name = entry.file_name();
                let file_name = file_name.to_string_lossy();
                if file_name == name {
                    found.push(join(&dir, name));
                } else if !file_name.starts_with('.') && entry.file_type().is_ok_and(|t| t.is_dir())
                {
                    pending.push(join(&dir, &file_name));
                }
            }
        }
        Ok(found)
    }

    fn allows(&self, path: &Path) -> bool {
        self.allowed.iter().any(|dir| path.starts_with(dir))
    }

    fn read_from_disk(&self, location: &str) -> io::Result<Vec<u8>> {
        let path = self.root.join(location).canonicalize()?;
        if !self.allows(&path) {
            return Err(outside());
        }
        if !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        fs::read(path)
    }
}

fn outside() -> io::Error {
    io::Error::other("it is outside the source root")
}

/// `path` as seen from above `dir`, with `.` and `..` resolved where they can be.
pub(crate) fn join(dir: &str, path: &str) -> String {
    let absolute = path.starts_with('/');
    let dir = if absolute { "" } else { dir };
    let mut parts = Vec::new();
    for part in dir.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    format!("{}{}", if absolute { "/" } else { "" }, parts.join("/"))
}

/// The path that leads from `dir` to `path`. Both are results of [`join`].
pub(crate) fn relative(dir: &str, path: &str) -> String {
    let dir: Vec<_> = dir.split_terminator('/').collect();
    let path: Vec<_> = path.split('/').collect();
    let shared = dir.iter().zip(&path).take_while(|(a, b)| a == b).count();
    "../".repeat(dir.len() - shared) + &path[shared..].join("/")
}
