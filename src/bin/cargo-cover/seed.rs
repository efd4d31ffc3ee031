//! Starts the instrumented build with the dependencies that the plain build has compiled.
//!
//! The two builds cannot share a directory: a `cdylib` would have one fingerprint for both, and a
//! plain build could then ship it instrumented. Seeding only saves time, so anything unfamiliar
//! is left for Cargo to compile.

use filetime::FileTime;
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Brings over the units of all packages but `measured`, for the host and every other target.
pub fn seed(plain: &Path, instrumented: &Path, profile: &OsStr, measured: &HashSet<&str>) {
    let is_target = |name: &OsString| {
        name.to_string_lossy().contains('-') && !plain.join(name).join(".rustc_info.json").exists()
    };
    let targets = names_in(plain).filter(is_target).chain([OsString::new()]);
    for target in targets {
        let place = Path::new(&target).join(profile);
        _ = seed_profile(&plain.join(&place), &instrumented.join(&place), measured);
    }
}

fn names_in(directory: &Path) -> impl Iterator<Item = OsString> + use<> {
    fs::read_dir(directory)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name())
}

fn seed_profile(from: &Path, to: &Path, measured: &HashSet<&str>) -> io::Result<()> {
    let present: HashSet<_> = names_in(&to.join(".fingerprint")).collect();
    let units = names_in(&from.join(".fingerprint")).filter(|unit| !present.contains(unit));
    let units = units.filter_map(|unit| unit.into_string().ok());
    let units: Vec<_> = units
        .filter(|unit| {
            unit.rsplit_once('-')
                .is_some_and(|(package, _)| !measured.contains(package))
        })
        .collect();
    if units.is_empty() {
        return Ok(());
    }
    // A plain build that is under way has half-written units.
    let lock = File::open(from.join(".cargo-lock"))?;
    lock.try_lock_shared()?;
    let hashes: HashSet<_> = units
        .iter()
        .filter_map(|unit| unit.rsplit('-').next())
        .collect();
    fs::create_dir_all(to.join("deps"))?;
    for name in names_in(&from.join("deps")) {
        let text = name.to_string_lossy();
        let hash = text
            .split('.')
            .next()
            .and_then(|stem| stem.rsplit('-').next());
        if hash.is_some_and(|hash| hashes.contains(hash)) {
            // rustc replaces these by renaming or after removing; it rewrites `.d` files in place.
            let is_replaced_whole = [".rlib", ".rmeta", ".so", ".dylib"]
                .iter()
                .any(|ending| text.ends_with(ending));
            let (source, copy) = (from.join("deps").join(&name), to.join("deps").join(&name));
            if !(is_replaced_whole && fs::hard_link(&source, &copy).is_ok()) {
                copy_with_times(&source, &copy)?;
            }
        }
    }
    for unit in &units {
        // The fingerprint goes last and whole, as it is what makes Cargo trust the rest.
        if from.join("build").join(unit).exists() {
            copy_with_times(&from.join("build").join(unit), &to.join("build").join(unit))?;
        }
        let staged = to.join(".seeding");
        _ = fs::remove_dir_all(&staged);
        copy_with_times(&from.join(".fingerprint").join(unit), &staged)?;
        fs::create_dir_all(to.join(".fingerprint"))?;
        fs::rename(staged, to.join(".fingerprint").join(unit))?;
    }
    Ok(())
}

/// Cargo judges freshness by modification times.
fn copy_with_times(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(from)?;
    if metadata.is_dir() {
        fs::create_dir_all(to)?;
        names_in(from).try_for_each(|name| copy_with_times(&from.join(&name), &to.join(&name)))?;
    } else {
        // What is there may be a link to the plain build's file.
        _ = fs::remove_file(to);
        #[cfg(unix)]
        if metadata.is_symlink() {
            return std::os::unix::fs::symlink(fs::read_link(from)?, to);
        }
        fs::copy(from, to)?;
    }
    filetime::set_file_mtime(to, FileTime::from_last_modification_time(&metadata))
}
