//! What `cargo cover` tells the wrapper.

use super::invocation::joined;
use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

/// Holds [`Flavor::key`] while Cargo runs. A `cdylib` has one file name for all flavours, so this
/// is what makes Cargo rebuild it for another.
pub const KEY_VARIABLE: &str = "CARGO_COVER_KEY";
/// Holds something that must be current in every measured crate: the commit of a build to deploy,
/// or a random number if what runs at build time is measured.
pub const STAMP_VARIABLE: &str = "CARGO_COVER_STAMP";

/// Everything that the wrapper is told.
#[derive(Debug, Serialize, Deserialize)]
pub struct Settings {
    /// What shapes the compiled code.
    pub flavor: Flavor,
    /// The target directory of the instrumented build.
    pub build_dir: PathBuf,
    /// Directories whose files are generated, and so not measured by default.
    pub generated_dirs: Vec<PathBuf>,
    /// The packages to measure, by the directory of their manifest.
    pub packages: BTreeMap<PathBuf, MeasuredPackage>,
    /// The user's `RUSTC_WRAPPER`, for crates without probes.
    pub wrapper: Option<PathBuf>,
    /// The user's `RUSTC_WORKSPACE_WRAPPER`, for members without probes.
    pub workspace_wrapper: Option<PathBuf>,
    /// The user's rustdoc.
    pub rustdoc: PathBuf,
}

impl Settings {
    /// The directory of this flavour's wrappers, and of what they are told.
    pub fn flavor_dir(&self) -> PathBuf {
        self.build_dir.join("wrappers").join(self.flavor.key())
    }

    /// Where the runtime is kept if Cargo has no one directory for all libraries.
    pub(super) fn runtime_dir(&self) -> PathBuf {
        self.build_dir.join("runtime")
    }

    /// The arguments with which rustc or rustdoc finds the runtime of a measured dependency.
    pub fn runtime_search(&self) -> Vec<OsString> {
        let directory = self.runtime_dir();
        match directory.exists() {
            true => vec!["-L".into(), joined("dependency=", directory)],
            false => Vec::new(),
        }
    }
}

/// Everything that changes what the wrapper produces. Cargo keys a member's artifacts on the
/// wrapper's path, which holds [`Self::key`], so each flavour has its own.
#[derive(Debug, Serialize, Deserialize)]
pub struct Flavor {
    /// Identifies this build of the tool.
    pub tool: String,
    /// The output of `rustc -vV`.
    pub compiler: String,
    /// Whether probes count, rather than set a flag.
    pub count: bool,
    /// Whether decisions record their vectors.
    pub mcdc: bool,
    /// Whether it is an error for probes to break the build.
    pub strict: bool,
    /// Whether to set `cfg(coverage)`.
    pub cfg_coverage: bool,
    /// Whether files in `tests`, `examples` and the like, and generated ones, are measured too.
    pub all_files: bool,
    /// Whether build scripts are measured.
    pub build_scripts: bool,
    /// Whether proc macros are measured as the compiler runs them.
    pub proc_macros: bool,
    /// Whether each crate gets its own copy of the runtime. Two Rust `dylib`s cannot share one.
    pub private_runtimes: bool,
    /// Where programs write without `RUSTCOVERDIR`; `None` for a build to deploy.
    pub fallback_dir: Option<PathBuf>,
    /// File names are relative to this.
    pub workspace_root: PathBuf,
    /// That directory, relative to the repository's root.
    pub workspace_in_repository: String,
}

impl Flavor {
    /// A short name for this flavour.
    pub fn key(&self) -> String {
        short_digest(format!("{self:?}"))
    }
}

/// A package to measure.
#[derive(Debug, Serialize, Deserialize)]
pub struct MeasuredPackage {
    /// Its name, with the version if another measured package has the same.
    pub path: String,
    /// Whether its unit tests may link its plain library too, through a dev-dependency.
    pub links_itself: bool,
    /// The name and root file of each example, since rustc's arguments do not tell one from a binary.
    pub examples: Vec<(String, PathBuf)>,
}

/// Sixteen hexadecimal digits that stand for `text`.
pub fn short_digest(text: impl AsRef<[u8]>) -> String {
    format!("{:x}", Md5::digest(text))[..16].to_owned()
}
