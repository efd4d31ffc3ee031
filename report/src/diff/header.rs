//! Finds a file's paths in its header, whatever their prefixes and quoting.

use super::ChangedFile;

/// The lines before a file's first hunk, each without its keyword.
#[derive(Default)]
pub(super) struct Header<'a> {
    /// After `diff --git`.
    pub both: Option<&'a str>,
    /// After `---` and `+++`.
    pub sides: Option<(&'a str, &'a str)>,
    renamed_from: Option<&'a str>,
    renamed_to: Option<&'a str>,
    added: bool,
    deleted: bool,
}

impl<'a> Header<'a> {
    pub fn of_git(both: &'a str) -> Self {
        Self {
            both: Some(both),
            ..Self::default()
        }
    }

    /// Takes note of one of git's extended header lines.
    pub fn extend(&mut self, line: &'a str) {
        let after = |keyword| line.strip_prefix(keyword);
        self.renamed_from = self.renamed_from.or(after("rename from "));
        self.renamed_to = self
            .renamed_to
            .or(after("rename to "))
            .or(after("copy to "));
        self.added |= line.starts_with("new file mode ") || line.starts_with("copy to ");
        self.deleted |= line.starts_with("deleted file mode ");
    }

    /// The file, as yet without hunks.
    pub fn file(&self) -> ChangedFile {
        let (old, new) = self.sides.unwrap_or_default();
        let (old, new) = (without_time(old), without_time(new));
        let (added, deleted) = (self.added || old == NO_FILE, self.deleted || new == NO_FILE);
        let path = match (self.renamed_to, self.both.and_then(one_path)) {
            (Some(path), _) => unquote(path),
            (None, Some(path)) => path,
            (None, None) => plain_path(unquote(old), unquote(new)),
        };
        ChangedFile {
            old_path: (!added).then(|| self.renamed_from.map_or_else(|| path.clone(), unquote)),
            new_path: (!deleted).then_some(path),
            hunks: Vec::new(),
        }
    }
}

const NO_FILE: &str = "/dev/null";

fn without_time(side: &str) -> &str {
    side.split('\t').next().unwrap_or(side)
}

/// The path that `diff --git` names twice. It may hold spaces, so each one is tried as the divide.
fn one_path(both: &str) -> Option<String> {
    let mut halves = both
        .match_indices(' ')
        .map(|(at, _)| (&both[..at], &both[at + 1..]));
    halves.find_map(|(old, new)| common_path(&unquote(old), &unquote(new)))
}

/// The path that both sides name, directly or after a first directory that differs.
fn common_path(old: &str, new: &str) -> Option<String> {
    if old == new {
        return Some(new.into());
    }
    let (old, new) = (old.split_once('/')?.1, new.split_once('/')?.1);
    (old == new).then(|| new.into())
}

fn plain_path(old: String, new: String) -> String {
    common_path(&old, &new).unwrap_or_else(|| {
        let (path, prefix) = if new == NO_FILE {
            (&old, "a/")
        } else {
            (&new, "b/")
        };
        path.strip_prefix(prefix).unwrap_or(path).into()
    })
}

/// Undoes git's C-style quoting.
fn unquote(path: &str) -> String {
    let Some(quoted) = path
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    else {
        return path.into();
    };
    let (mut bytes, mut plain) = (quoted.bytes(), Vec::new());
    while let Some(byte) = bytes.next() {
        plain.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                let rest = bytes.by_ref().take(2);
                rest.fold(first & 7, |value, digit| value << 3 | digit & 7)
            }
            Some(letter) => match b"abtnvfr".iter().position(|&known| known == letter) {
                Some(index) => 7 + index as u8,
                None => letter,
            },
        });
    }
    String::from_utf8_lossy(&plain).into()
}
