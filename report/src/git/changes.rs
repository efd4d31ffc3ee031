//! Asks git for a diff in a form that no setting of the user's can change.

use super::{FETCH_HISTORY, Git, is_shallow, resolve};
use crate::Error;
use crate::diff::Diff;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;

const DIFF: &[&str] = &[
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--text",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--unified=0",
    "--inter-hunk-context=0",
    "--find-renames",
    "-l0",
    "--diff-algorithm=myers",
    "--indent-heuristic",
    "--ignore-cr-at-eol",
    "--submodule=short",
];

/// What has changed in the repository around `dir` since the merge base with `revision`.
///
/// The new side is the commit `until`; without one it is the working tree, with its uncommitted
/// and untracked files. Paths are relative to the repository root. Nothing in the repository is
/// written to.
pub fn changes_since(dir: &Path, revision: &str, until: Option<&str>) -> Result<Diff, Error> {
    let top = Git::new(dir)
        .args(["rev-parse", "--show-toplevel"])
        .line()?;
    let top = Path::new(&top);
    let head = resolve(top, until.unwrap_or("HEAD"))?;
    let base = merge_base(top, revision, &head)?;
    let text = match until {
        Some(_) => Git::new(top)
            .args(DIFF)
            .args([&base, &head, "--"])
            .output()?,
        None => diff_working_tree(top, &base)?,
    };
    let mut diff = Diff::parse(&text, revision)?;
    diff.merge_base = Some(base);
    Ok(diff)
}

/// The tracked files that differ in any way between `commit` and the working tree at `top`.
pub fn changed_paths(top: &Path, commit: &str) -> Result<Vec<String>, Error> {
    let diff = [
        "diff",
        "--name-only",
        "-z",
        "--no-renames",
        "--no-relative",
        "--ignore-submodules=none",
    ];
    Git::new(top)
        .args(["--no-optional-locks"])
        .args(diff)
        .args([commit, "--"])
        .names()
}

/// The commit at which the history of `head` parts from that of `revision`.
pub fn merge_base(top: &Path, revision: &str, head: &str) -> Result<String, Error> {
    let git = Git::new(top).args(["merge-base", &resolve(top, revision)?, head]);
    git.line().or_else(|_| {
        let cause = match is_shallow(top)? {
            true => FETCH_HISTORY,
            false => "they share no history",
        };
        Err(Error::Git(format!(
            "`{revision}` has no merge base with the current commit; {cause}"
        )))
    })
}

/// Untracked files are entered in a copy of the index, so that git sees renames among them too.
fn diff_working_tree(top: &Path, base: &str) -> Result<Vec<u8>, Error> {
    let failed = |error| Error::Git(format!("cannot copy git's index: {error}"));
    let scratch = tempfile::tempdir().map_err(failed)?;
    let copy = scratch.path().join("index");
    let index = Git::new(top)
        .args(["rev-parse", "--git-path", "index"])
        .line()?;
    copy_with_time(&top.join(index), &copy).map_err(failed)?;
    let with_copy = || {
        let settings = [
            "core.splitIndex=false",
            "core.fsmonitor=false",
            "core.ignoreStat=false",
        ];
        let mut git = Git::new(top).args(settings.into_iter().flat_map(|setting| ["-c", setting]));
        git.0.env("GIT_INDEX_FILE", &copy);
        git
    };
    // An entry without file times is read from the working tree, so any object id will do.
    let entries = untracked(top)?
        .into_iter()
        .map(|path| format!("100644 {base}\t{path}\0"));
    let add = with_copy().args(["update-index", "--add", "-z", "--index-info"]);
    add.feed(entries.collect::<String>().as_bytes())?;
    with_copy().args(DIFF).args([base, "--"]).output()
}

/// Git distrusts the entries that are as new as the index itself, so its time matters.
fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    let mut copy = File::create(to)?;
    io::copy(&mut File::open(from)?, &mut copy)?;
    copy.set_modified(fs::metadata(from)?.modified()?)
}

/// The files that git neither tracks nor ignores.
///
/// Leaves out nested repositories, and Cargo's target directory where nothing ignores it.
pub fn untracked(top: &Path) -> Result<Vec<String>, Error> {
    let git = Git::new(top).args(["ls-files", "-z", "--others", "--exclude-standard"]);
    let mut paths = git.names()?;
    let mut is_cache = HashMap::new();
    paths.retain(|path| {
        let mut dirs = path.match_indices('/').map(|(end, _)| &path[..end]);
        let cached = dirs.any(|dir| {
            let tagged = || top.join(dir).join("CACHEDIR.TAG").exists();
            *is_cache.entry(dir.to_owned()).or_insert_with(tagged)
        });
        !cached && !path.ends_with('/')
    });
    Ok(paths)
}
