//! Compiles the runtime from the source that we carry. The build script uses this too.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{fs, io};

/// The option that makes probes count.
pub const COUNT_OPTION: &str = "--cfg=cover_count";

/// Compiles it in `directory`, and returns the path of the library with what rustc said.
pub fn compile(
    rustc: &OsStr,
    directory: &Path,
    options: &[String],
    unstable: bool,
) -> io::Result<(PathBuf, Output)> {
    let sources = directory.join("cover-runtime");
    for (name, text) in cover_runtime::SOURCES {
        let path = sources.join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, text)?;
    }
    let mut remap = OsString::from("--remap-path-prefix=");
    remap.extend([directory.as_os_str(), "=".as_ref()]);
    let mut command = Command::new(rustc);
    command
        .arg(sources.join("lib.rs"))
        .arg("--out-dir")
        .arg(directory)
        .arg(remap)
        .args(options);
    command.args([
        "--crate-name=__cover_rt",
        "--crate-type=rlib",
        "--edition=2024",
        "--cfg=cover_injected",
    ]);
    command.args([
        "--cap-lints=allow",
        "-Copt-level=1",
        "-Ccodegen-units=1",
        "-Cdebug-assertions=off",
    ]);
    // Copies that were built differently must not be taken for one crate.
    command.arg(format!("-Cmetadata={}", options.concat()));
    if unstable {
        // Only this one crate is compiled so; its callers stay on stable.
        command
            .env("RUSTC_BOOTSTRAP", "1")
            .arg("--cfg=cover_unstable");
    }
    Ok((directory.join("lib__cover_rt.rlib"), command.output()?))
}
