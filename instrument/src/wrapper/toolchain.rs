//! What is asked of the user's compiler once and kept: its `cfg` options, and the runtime.

use super::error::{At, Error};
use super::invocation::Invocation;
use super::settings::{Settings, short_digest};
use crate::rewrite::Cfg;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The injected runtime.
pub(super) struct Runtime {
    /// Its `rlib`, in the directory where Cargo has dependents look.
    pub library: PathBuf,
    /// Whether probes work in a `const fn`.
    pub is_const: bool,
}

/// A directory for what `options` produce, and a lock that keeps parallel wrappers out of it.
fn cache(settings: &Settings, options: &[String]) -> Result<(PathBuf, File), Error> {
    let flavor = &settings.flavor;
    let key = short_digest(&format!("{}{}{options:?}", flavor.tool, flavor.compiler));
    let directory = settings.build_dir.join("toolchain").join(key);
    fs::create_dir_all(&directory).at(&directory)?;
    let lock = File::create(directory.join("lock")).at(&directory)?;
    lock.lock().at(&directory)?;
    Ok((directory, lock))
}

fn output_of(command: &mut Command, task: &'static str) -> Result<Vec<u8>, Error> {
    let output = command.output().at(Path::new(command.get_program()))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(Error::Compiler {
            task,
            message: String::from_utf8_lossy(&output.stderr).into_owned(),
        }),
    }
}

/// The options that are set in this compilation, and its target.
pub(super) fn cfg(settings: &Settings, invocation: &Invocation) -> Result<Cfg, Error> {
    let mut options = invocation.target_options();
    options.extend(invocation.options_named(&[
        "opt-level",
        "debug-assertions",
        "overflow-checks",
        "panic",
    ]));
    let (directory, _lock) = cache(settings, &options)?;
    let path = directory.join("cfg");
    if !path.exists() {
        let printed = output_of(
            Command::new(&invocation.rustc)
                .arg("--print=cfg")
                .args(&options),
            "list its cfg options",
        )?;
        covdata::write_atomically(&path, |file| file.write_all(&printed))?;
    }
    let built_in = fs::read_to_string(&path).at(&path)?;
    let implied = [
        ("test", invocation.is_test()),
        ("proc_macro", invocation.is_proc_macro()),
        ("coverage", settings.flavor.cfg_coverage),
    ];
    let implied = implied
        .into_iter()
        .filter_map(|(name, is_set)| is_set.then_some(name));
    Ok(built_in
        .lines()
        .chain(invocation.values("--cfg"))
        .chain(implied)
        .collect())
}

/// Compiles the runtime for this compilation's target, unless that has been done.
pub(super) fn runtime(
    settings: &Settings,
    invocation: &Invocation,
    package_path: &str,
) -> Result<Runtime, Error> {
    let mut options = invocation.target_options();
    options.extend(
        settings
            .flavor
            .count
            .then(|| "--cfg=cover_count".to_owned()),
    );
    options.extend(
        settings
            .flavor
            .private_runtimes
            .then(|| format!("-Cmetadata={}", short_digest(package_path))),
    );
    let (directory, _lock) = cache(settings, &options)?;
    let key = directory.file_name().unwrap_or_default().to_string_lossy();
    let name = format!("lib__cover_rt-{key}.rlib");
    // It says which of the two builds succeeded, and is written last.
    let outcome = directory.join("outcome");
    if !outcome.exists() {
        for (path, text) in cover_runtime::SOURCES {
            let path = directory.join("cover-runtime").join(path);
            path.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&path, text))
                .at(&path)?;
        }
        let compile = |unstable: bool| {
            let mut rustc = Command::new(&invocation.rustc);
            rustc
                .arg(directory.join("cover-runtime/lib.rs"))
                .args(&options)
                .arg("--out-dir")
                .arg(&directory);
            rustc.arg(super::invocation::joined(
                "--remap-path-prefix=",
                super::invocation::joined(&directory, "="),
            ));
            rustc.args([
                "--crate-name=__cover_rt",
                "--crate-type=rlib",
                "--edition=2024",
                "--cfg=cover_injected",
            ]);
            rustc.args([
                "--cap-lints=allow",
                "-Copt-level=1",
                "-Cdebug-assertions=off",
            ]);
            rustc.args([
                format!("-Cmetadata={key}"),
                format!("-Cextra-filename=-{key}"),
            ]);
            if unstable {
                // Only this one crate is compiled so; its callers stay on stable.
                rustc
                    .env("RUSTC_BOOTSTRAP", "1")
                    .arg("--cfg=cover_unstable");
            }
            output_of(&mut rustc, "compile the coverage runtime")
        };
        let built = compile(true)
            .map(|_| "unstable")
            .or_else(|_| compile(false).map(|_| "stable"))?;
        covdata::write_atomically(&outcome, |file| file.write_all(built.as_bytes()))?;
    }
    let library = invocation.deps_dir().join(&name);
    if !library.exists() {
        let built = fs::read(directory.join(&name)).at(&directory)?;
        covdata::write_atomically(&library, |file| file.write_all(&built))?;
    }
    Ok(Runtime {
        library,
        is_const: fs::read(&outcome).at(&outcome)? == b"unstable",
    })
}
