//! rustc's list of the files that it read, from which Cargo decides what is out of date.

use super::error::{At, Error};
use std::fmt::Write;
use std::path::{Path, PathBuf};

pub(super) struct DepInfo {
    pub outputs: Vec<PathBuf>,
    pub inputs: Vec<PathBuf>,
    /// The `# env-dep:` lines and their like.
    comments: Vec<String>,
}

impl DepInfo {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut this = Self {
            outputs: Vec::new(),
            inputs: Vec::new(),
            comments: Vec::new(),
        };
        // After the rules, each input is repeated as a target without prerequisites.
        for line in std::fs::read_to_string(path).at(path)?.lines() {
            if line.starts_with("# ") {
                this.comments.push(line.to_owned());
            } else if let Some(input) = line.strip_suffix(':') {
                this.inputs.push(input.replace("\\ ", " ").into());
            } else if let Some((output, _)) = line.split_once(": ") {
                this.outputs.push(output.replace("\\ ", " ").into());
            }
        }
        Ok(this)
    }

    /// Makes the crate out of date when the variable changes from what it is now.
    pub fn depend_on(&mut self, variable: &str) {
        let value = std::env::var(variable)
            .map(|value| format!("={value}"))
            .unwrap_or_default();
        self.comments.push(format!("# env-dep:{variable}{value}"));
    }

    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let escape = |path: &PathBuf| path.to_string_lossy().replace(' ', "\\ ");
        let inputs: Vec<_> = self.inputs.iter().map(escape).collect();
        let mut text = String::new();
        for output in &self.outputs {
            _ = writeln!(text, "{}: {}\n", escape(output), inputs.join(" "));
        }
        inputs
            .iter()
            .for_each(|input| _ = writeln!(text, "{input}:"));
        self.comments
            .iter()
            .for_each(|comment| _ = writeln!(text, "{comment}"));
        std::fs::write(path, text).at(path)
    }
}
