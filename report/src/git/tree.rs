//! Reads the files of a commit without checking it out.

use super::Git;
use crate::Error;
use std::io::{self, BufRead};
use std::path::Path;

/// The files of `commit` under `dir`, relative to it.
pub(crate) fn list_files(dir: &Path, commit: &str) -> Result<Vec<String>, Error> {
    Git::new(dir)
        .args(["ls-tree", "-r", "-z", "--name-only", commit])
        .names()
}

/// The content in `commit` of each of `paths`. They are relative to `dir`, inside the repository,
/// and free of control characters.
pub fn read_files(
    dir: &Path,
    commit: &str,
    paths: &[&str],
) -> Result<Vec<io::Result<Vec<u8>>>, Error> {
    let requests: String = paths
        .iter()
        .map(|path| format!("{commit}:./{path}\n"))
        .collect();
    let git = Git::new(dir).args(["cat-file", "--batch", "--follow-symlinks"]);
    let output = git.feed(requests.as_bytes())?;
    let mut rest = &output[..];
    let absent = || io::Error::new(io::ErrorKind::NotFound, "it is not in that commit");
    Ok(paths
        .iter()
        .map(|_| next_blob(&mut rest).ok_or_else(absent))
        .collect())
}

/// Takes one answer: a header, then content if the header ends in its size.
fn next_blob(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let mut header = String::new();
    rest.read_line(&mut header).ok()?;
    let (kind, size) = header.trim_end().rsplit_once(' ')?;
    let (content, after) = rest.split_at_checked(size.parse().ok()?)?;
    *rest = after.get(1..)?;
    kind.ends_with(" blob").then(|| content.to_vec())
}
