//! What a compilation unit leaves for the report: its package blob, and which files it built.

use super::error::{At, Error};
use super::sources::Sources;
use covdata::{CrateInfo, Package, SourceFile};
use std::fs;
use std::path::{Path, PathBuf};

/// The name of the blob in a unit's directory.
pub(super) const BLOB: &str = "blob";
const OUTPUTS: &str = "outputs";
const INPUTS: &str = "inputs.json";

/// The directory of a unit. It stays the same from build to build, as incremental compilation needs.
pub(super) fn unit_dir(build_dir: &Path, crate_name: &str, identity: &str) -> PathBuf {
    build_dir.join("units").join(crate_name).join(identity)
}

/// Fills `package` with the functions that are probed, in the order of their slots' extents.
pub(super) fn describe(sources: &Sources, mut package: Package, mut info: CrateInfo) -> Package {
    for ((file, _), candidate) in sources.probed() {
        let file = sources.files[file].name.clone().unwrap_or_default();
        package.functions.push(covdata::Function {
            file,
            ..candidate.function.clone()
        });
    }
    for file in &sources.files {
        let Some(path) = file.name.clone() else {
            continue;
        };
        let mut skips = file.plan.skips.clone();
        skips.extend(
            file.plan
                .candidates
                .iter()
                .filter_map(|candidate| candidate.to_skip()),
        );
        skips.sort();
        skips.dedup();
        info.files.push(SourceFile {
            path,
            hash: file.hash,
            skips,
        });
    }
    Package {
        rust: Some(info),
        ..package
    }
}

/// Identifies a built file, also after Cargo has linked it under a name without a hash.
fn stamp(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok()?;
    Some(format!(
        "{} {:?}",
        metadata.len(),
        metadata.modified().ok()?
    ))
}

pub(super) fn note_outputs(unit_dir: &Path, outputs: &[PathBuf]) -> Result<(), Error> {
    let stamps: Vec<_> = outputs.iter().filter_map(|output| stamp(output)).collect();
    fs::write(unit_dir.join(OUTPUTS), stamps.join("\n")).at(unit_dir)
}

pub(super) fn note_inputs(unit_dir: &Path, inputs: &[PathBuf], base: &Path) -> Result<(), Error> {
    let paths: Vec<_> = inputs
        .iter()
        .map(|input| base.join(input).to_string_lossy().into_owned())
        .collect();
    fs::write(unit_dir.join(INPUTS), serde_json::json!(paths).to_string()).at(unit_dir)
}

/// The files that were read by the unit that built any of `files`.
pub fn inputs_of(build_dir: &Path, crate_name: &str, files: &[PathBuf]) -> Option<Vec<PathBuf>> {
    serde_json::from_slice(&fs::read(builder_of(build_dir, crate_name, files)?.join(INPUTS)).ok()?)
        .ok()
}

/// The package blob of the unit that built any of `files`, if it has code to report on.
///
/// A report takes its denominator from these, so a crate that no test links counts as missed.
pub fn blob_of(build_dir: &Path, crate_name: &str, files: &[PathBuf]) -> Option<Vec<u8>> {
    fs::read(builder_of(build_dir, crate_name, files)?.join(BLOB)).ok()
}

fn builder_of(build_dir: &Path, crate_name: &str, files: &[PathBuf]) -> Option<PathBuf> {
    let stamps: Vec<_> = files.iter().filter_map(|file| stamp(file)).collect();
    let mut units = fs::read_dir(unit_dir(build_dir, crate_name, ""))
        .ok()?
        .flatten()
        .map(|entry| entry.path());
    let built_them = |unit: &PathBuf| {
        fs::read_to_string(unit.join(OUTPUTS))
            .is_ok_and(|known| known.lines().any(|line| stamps.iter().any(|it| it == line)))
    };
    units.find(built_them)
}
