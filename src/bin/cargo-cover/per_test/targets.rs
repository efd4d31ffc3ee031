//! The test binaries that Cargo built, under the names that nextest gives them.

use super::WHOLE_BINARY;
use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Package, TargetKind};
use covdata::{Test, TestKind};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// A test binary.
#[derive(Serialize, Deserialize)]
pub struct Target {
    pub executable: PathBuf,
    pub package: String,
    /// nextest's binary id: `package`, `package::test` or `package::kind/name`.
    pub binary: String,
    /// Whether it takes libtest's arguments.
    pub has_harness: bool,
}

impl Target {
    /// The test binary that `artifact` is, if Cargo may run it as one.
    pub fn of(artifact: &Artifact, package: &Package) -> Result<Option<Self>> {
        let Some(executable) = artifact
            .executable
            .clone()
            .filter(|_| artifact.profile.test)
        else {
            return Ok(None);
        };
        let (name, own_name) = (&package.name, &artifact.target.name);
        let (section, binary) = match artifact.target.kind.first() {
            Some(TargetKind::Test) => ("test", format!("{name}::{own_name}")),
            Some(TargetKind::Bin) => ("bin", format!("{name}::bin/{own_name}")),
            Some(TargetKind::Example) => ("example", format!("{name}::example/{own_name}")),
            Some(TargetKind::Bench) => ("bench", format!("{name}::bench/{own_name}")),
            _ => ("lib", name.to_string()),
        };
        // Neither `cargo metadata` nor the build's messages say.
        let context = || format!("cannot read {}", package.manifest_path);
        let manifest: toml::Table = std::fs::read_to_string(&package.manifest_path)
            .with_context(context)?
            .parse()
            .with_context(context)?;
        let entry = manifest
            .get(section)
            .and_then(|section| match section.as_array() {
                Some(entries) => entries.iter().find(|entry| {
                    entry.get("name").and_then(toml::Value::as_str) == Some(own_name)
                }),
                None => Some(section),
            });
        let has_harness = entry
            .and_then(|entry| entry.get("harness")?.as_bool())
            .unwrap_or(true);
        Ok(Some(Self {
            executable: executable.into(),
            package: name.to_string(),
            binary,
            has_harness,
        }))
    }

    /// Its test of that name. The runtime names the tests of nextest in the same way.
    pub fn test(&self, name: &str) -> Test {
        let is_unit = self
            .binary
            .split_once("::")
            .is_none_or(|(_, own)| own.starts_with("bin/"));
        let kind = if is_unit {
            TestKind::Unit
        } else {
            TestKind::Integration
        };
        Test {
            package: self.package.clone(),
            binary: self.binary.clone(),
            kind,
            name: name.to_owned(),
        }
    }

    /// Whether `test` is one of its tests.
    pub fn holds(&self, test: &Test) -> bool {
        test.binary == self.binary && test.kind == self.test(WHOLE_BINARY).kind
    }
}
