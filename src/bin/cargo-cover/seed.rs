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
        let (from, to) = (plain.join(&place), instrumented.join(&place));
        // A plain build that is under way has half-written units.
        if let Ok(_locks) = keep_cargo_out(&from) {
            _ = seed_by_kind_of_file(&from, &to, measured);
            _ = seed_by_unit(&from, &to, measured);
        }
    }
}

/// Which of these files a running Cargo holds depends on its version.
fn keep_cargo_out(profile: &Path) -> io::Result<Vec<File>> {
    let files = [".cargo-lock", ".cargo-build-lock"].map(|name| File::open(profile.join(name)));
    let lock = |file: File| Ok(file.try_lock_shared().map(|()| file)?);
    files.into_iter().flatten().map(lock).collect()
}

fn names_in(directory: &Path) -> impl Iterator<Item = OsString> + use<> {
    fs::read_dir(directory)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name())
}

/// The layout before Cargo 1.100: `.fingerprint/PACKAGE-HASH`, `build/PACKAGE-HASH` and `deps`.
fn seed_by_kind_of_file(from: &Path, to: &Path, measured: &HashSet<&str>) -> io::Result<()> {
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
            let file = Path::new("deps").join(&name);
            copy(&from.join(&file), &to.join(&file), MadeBy::Rustc)?;
        }
    }
    for unit in &units {
        let built = Path::new("build").join(unit);
        if from.join(&built).exists() {
            copy(&from.join(&built), &to.join(&built), MadeBy::Anything)?;
        }
        // The fingerprint goes last, as it is what makes Cargo trust the rest.
        let fingerprint = Path::new(".fingerprint").join(unit);
        copy_whole(from, to, &fingerprint, MadeBy::Anything)?;
    }
    Ok(())
}

/// The layout from Cargo 1.100: all of a unit is in `build/PACKAGE/HASH`.
fn seed_by_unit(from: &Path, to: &Path, measured: &HashSet<&str>) -> io::Result<()> {
    let is_wanted = |name: &OsString| name.to_str().is_some_and(|it| !measured.contains(it));
    for package in names_in(&from.join("build")).filter(is_wanted) {
        let package = Path::new("build").join(package);
        for unit in names_in(&from.join(&package)).map(|hash| package.join(hash)) {
            let has = |part| from.join(&unit).join(part).is_dir();
            if !to.join(&unit).exists() && has("fingerprint") {
                let maker = match has("run") {
                    true => MadeBy::Anything,
                    false => MadeBy::Rustc,
                };
                copy_whole(from, to, &unit, maker)?;
            }
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum MadeBy {
    /// It replaces a library by renaming or after removing, so both builds can share one. Its `.d`
    /// files it rewrites in place.
    Rustc,
    Anything,
}

/// Copies a directory from one profile to the other, where it appears whole or not at all.
fn copy_whole(from: &Path, to: &Path, directory: &Path, maker: MadeBy) -> io::Result<()> {
    let (staged, destination) = (to.join(".seeding"), to.join(directory));
    _ = fs::remove_dir_all(&staged);
    copy(&from.join(directory), &staged, maker)?;
    fs::create_dir_all(destination.with_file_name(""))?;
    fs::rename(staged, destination)
}

/// Keeps modification times, by which Cargo judges freshness.
fn copy(from: &Path, to: &Path, maker: MadeBy) -> io::Result<()> {
    let metadata = fs::symlink_metadata(from)?;
    if metadata.is_dir() {
        fs::create_dir_all(to)?;
        names_in(from).try_for_each(|name| copy(&from.join(&name), &to.join(&name), maker))?;
    } else {
        // What is there may be a link to the plain build's file.
        _ = fs::remove_file(to);
        #[cfg(unix)]
        if metadata.is_symlink() {
            return std::os::unix::fs::symlink(fs::read_link(from)?, to);
        }
        let extension = from.extension().and_then(OsStr::to_str);
        let is_library = matches!(extension, Some("rlib" | "rmeta" | "so" | "dylib"));
        if maker == MadeBy::Rustc && is_library && fs::hard_link(from, to).is_ok() {
            return Ok(());
        }
        fs::copy(from, to)?;
    }
    filetime::set_file_mtime(to, FileTime::from_last_modification_time(&metadata))
}
