//! What differs between the working tree and an earlier state of it.

use super::outline::Outline;
use super::tokens::{self, Hash};
use crate::workspace::Workspace;
use anyhow::Result;
use cover_report::git;
use md5::{Digest, Md5};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A state of the repository: a commit, and the files that were not as in it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    pub commit: String,
    /// By path from the top of the repository.
    pub uncommitted: BTreeMap<String, Version>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// `None` for a submodule, or whatever else cannot be read.
    hash: Option<Hash>,
    /// For Rust.
    outline: Option<Outline>,
}

const ABSENT: Hash = 0;

/// A file that was added, removed or edited.
pub struct Change {
    /// From the top of the repository.
    pub name: String,
    pub path: PathBuf,
    /// The old and the new, for a Rust file that exists now. A new file's old one is empty.
    pub outlines: Option<(Outline, Outline)>,
}

fn is_rust(name: &str) -> bool {
    name.ends_with(".rs")
}

fn outline_of(bytes: io::Result<Vec<u8>>) -> Option<Outline> {
    let text = String::from_utf8(bytes.ok()?).ok()?;
    cover_instrument::rewrite::on_deep_stack(|| Outline::of(&text)).ok()
}

fn hash_of(path: &Path) -> Option<Hash> {
    if !path.is_file() {
        return (!path.exists()).then_some(ABSENT);
    }
    let mut digest = Md5::new();
    fs::File::open(path)
        .and_then(|mut file| io::copy(&mut file, &mut digest))
        .ok()?;
    Some(tokens::finish(digest))
}

/// The files that Cargo reads, and that people often have git ignore.
fn cargo_files(workspace: &Workspace) -> Vec<String> {
    let top = workspace.repository();
    let directories = workspace
        .root
        .ancestors()
        .filter_map(|directory| directory.strip_prefix(top).ok());
    let names = ["Cargo.lock", ".cargo/config.toml", ".cargo/config"];
    let paths = directories.flat_map(|directory| names.map(|name| directory.join(name)));
    paths
        .filter(|path| top.join(path).exists())
        .map(|path| path.to_string_lossy().replace('\\', "/"))
        .collect()
}

impl Tree {
    /// The working tree as it is now.
    pub fn working(workspace: &Workspace) -> Result<Self> {
        let top = workspace.repository();
        let commit = git::resolve(top, "HEAD")?;
        let names = [
            git::changed_paths(top, &commit)?,
            git::untracked(top)?,
            cargo_files(workspace),
        ]
        .concat();
        let version = |name: String| {
            let path = top.join(&name);
            let outline = is_rust(&name)
                .then(|| outline_of(fs::read(&path)))
                .flatten();
            (
                name,
                Version {
                    hash: hash_of(&path),
                    outline,
                },
            )
        };
        Ok(Self {
            commit,
            uncommitted: names.into_par_iter().map(version).collect(),
        })
    }

    /// What has changed since `commit`.
    pub fn changes_since_commit(workspace: &Workspace, commit: &str) -> Result<Vec<Change>> {
        let top = workspace.repository();
        // Other files that git does not track have no revision; they are compared with the recorded run's.
        let mut names = git::untracked(top)?;
        names.retain(|name| is_rust(name));
        names.extend(git::changed_paths(top, commit)?);
        Self {
            commit: commit.to_owned(),
            uncommitted: BTreeMap::new(),
        }
        .compare(top, names.into_iter().collect())
    }

    /// What has changed since the working tree was in this state.
    pub fn changes(&self, workspace: &Workspace) -> Result<Vec<Change>> {
        let top = workspace.repository();
        let names = [
            git::changed_paths(top, &self.commit)?,
            git::untracked(top)?,
            cargo_files(workspace),
        ];
        let mut names: BTreeSet<_> = names
            .into_iter()
            .flatten()
            .chain(self.uncommitted.keys().cloned())
            .collect();
        names.retain(|name| {
            self.uncommitted
                .get(name)
                .and_then(|old| old.hash)
                .is_none_or(|old| Some(old) != hash_of(&top.join(name)))
        });
        self.compare(top, names)
    }

    fn compare(&self, top: &Path, names: BTreeSet<String>) -> Result<Vec<Change>> {
        let is_outlined = |name: &str| is_rust(name) && !name.contains(char::is_control);
        let committed: Vec<_> = names
            .iter()
            .map(String::as_str)
            .filter(|&name| is_outlined(name) && !self.uncommitted.contains_key(name))
            .collect();
        let texts = git::read_files(top, &self.commit, &committed)?;
        let old: BTreeMap<_, _> = committed
            .into_par_iter()
            .zip(texts)
            .map(|(name, text)| (name, outline_of(text)))
            .collect();
        let change = |name: &String| {
            let path = top.join(name);
            let old = self
                .uncommitted
                .get(name)
                .map(|version| &version.outline)
                .or(old.get(name.as_str()));
            let new = is_outlined(name)
                .then(|| outline_of(fs::read(&path)))
                .flatten();
            Change {
                name: name.clone(),
                outlines: new.map(|new| (old.cloned().flatten().unwrap_or_default(), new)),
                path,
            }
        };
        Ok(names.par_iter().map(change).collect())
    }
}
