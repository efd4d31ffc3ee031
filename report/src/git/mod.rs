//! What reports need from git: the changes since a revision, and the files of a commit.

mod changes;
mod tree;

pub use changes::{changed_paths, changes_since, merge_base, untracked};
pub(crate) use tree::list_files;
pub use tree::read_files;

use crate::Error;
use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;

/// The top of the working tree that holds the absolute path `dir`, if any does.
pub fn repository_root(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|dir| dir.join(".git").exists())
}

/// One git command.
struct Git(Command);

impl Git {
    fn new(dir: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(dir);
        Self(command)
    }

    fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.0.args(args);
        self
    }

    /// Runs it with `input` on stdin, and gives its stdout.
    fn feed(mut self, input: &[u8]) -> Result<Vec<u8>, Error> {
        let failed = |error| Error::Git(format!("cannot run git: {error}"));
        self.0
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = self.0.spawn().map_err(failed)?;
        let stdin = child.stdin.take();
        let output = thread::scope(|scope| {
            // If git stops reading, its status says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output().map_err(failed)
        })?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            return Err(Error::Git(format!("git failed: {}", message.trim())));
        }
        Ok(output.stdout)
    }

    fn output(self) -> Result<Vec<u8>, Error> {
        self.feed(&[])
    }

    fn line(self) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.output()?).trim_end().into())
    }

    /// Runs a command that ends each name with a NUL.
    fn names(self) -> Result<Vec<String>, Error> {
        let output = self.output()?;
        let names = String::from_utf8_lossy(&output);
        Ok(names.split_terminator('\0').map(String::from).collect())
    }
}

fn is_shallow(dir: &Path) -> Result<bool, Error> {
    let git = Git::new(dir).args(["rev-parse", "--is-shallow-repository"]);
    Ok(git.line()? == "true")
}

const FETCH_HISTORY: &str = "this clone is shallow. Fetch the history with `git fetch --unshallow \
    origin '+refs/heads/*:refs/remotes/origin/*'`, or clone with `fetch-depth: 0` (GitHub Actions) \
    or `GIT_DEPTH: 0` (GitLab CI)";

/// The full id of the commit that `revision` names.
pub fn resolve(dir: &Path, revision: &str) -> Result<String, Error> {
    let commit = format!("{revision}^{{commit}}");
    let git = Git::new(dir).args(["rev-parse", "--verify", "--end-of-options", &commit]);
    git.line().or_else(|_| {
        let advice = match is_shallow(dir)? {
            true => FETCH_HISTORY,
            false => "check its spelling, or get it with `git fetch`",
        };
        Err(Error::Git(format!(
            "git has no commit `{revision}`; {advice}"
        )))
    })
}
