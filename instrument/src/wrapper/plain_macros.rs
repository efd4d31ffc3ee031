//! The safety net for exported macros, whose probes are compiled as part of other crates.
//!
//! The crate that fails cannot mend them. So whoever runs Cargo adds them to a list and builds
//! again; the crate that exports them depends on the list, and leaves them out.

use super::diagnostics::Message;
use super::error::{At, Error};
use super::settings::{Settings, short_digest};
use covdata::{Function, Package};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The code in exported macros that gets no probes. An edit to it gives it another chance.
#[derive(Clone, PartialEq)]
pub struct PlainMacros {
    pub(super) path: PathBuf,
    digests: BTreeSet<String>,
}

impl PlainMacros {
    /// Reads the list of this flavour, and starts one if there is none.
    pub fn open(settings: &Settings) -> Result<Self, Error> {
        let path = settings.flavor_dir().join("plain-macros");
        let mut options = fs::File::options();
        let file = options.read(true).append(true).create(true).open(&path);
        let text = file.and_then(std::io::read_to_string).at(&path)?;
        let digests = text.lines().map(str::to_owned).collect();
        Ok(Self { path, digests })
    }

    /// Adds the macro code in `blob` that `error`, a message in rustc's JSON, points at.
    pub fn blame(&mut self, error: &[u8], blob: &[u8], workspace_root: &Path) {
        let (error, package) = (Message::parse(error), Package::decode(blob));
        let is_pointed_at = |function: &&Function| {
            let span = function.detail.as_ref().map(|detail| detail.span);
            let file = dunce::canonicalize(workspace_root.join(&function.file)).ok();
            error.places().into_iter().any(|(path, line)| {
                span.is_some_and(|span| (span.start.line..=span.end.line).contains(&line))
                    && dunce::canonicalize(workspace_root.join(path)).ok() == file
            })
        };
        let functions = package.iter().flat_map(|package| &package.functions);
        let in_macros = functions.filter(|function| function.name.contains("!::"));
        self.digests
            .extend(in_macros.filter(is_pointed_at).map(digest));
    }

    /// Writes the list, which makes the crates that export macros out of date.
    pub fn save(&self) -> Result<(), Error> {
        let lines: Vec<_> = self.digests.iter().map(String::as_str).collect();
        fs::write(&self.path, lines.join("\n")).at(&self.path)
    }

    pub(super) fn contains(&self, function: &Function) -> bool {
        !self.digests.is_empty() && self.digests.contains(&digest(function))
    }
}

fn digest(function: &Function) -> String {
    let hash = function.detail.as_ref().map(|detail| detail.hash);
    short_digest(format!("{}{hash:?}", function.name))
}
