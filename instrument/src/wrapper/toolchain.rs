//! What is asked of the user's compiler once and kept: its `cfg` options, and the runtime.

use super::error::{At, Error};
use super::invocation::Invocation;
use super::runtime_build;
use super::settings::{Settings, short_digest};
use crate::rewrite::Cfg;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The compiler with which the build script compiled the runtime, and the result in each mode.
const PREBUILT_FOR: &str = include_str!(concat!(env!("OUT_DIR"), "/compiler"));
const PREBUILT: [&[u8]; 2] = [
    include_bytes!(concat!(env!("OUT_DIR"), "/set")),
    include_bytes!(concat!(env!("OUT_DIR"), "/count")),
];

/// The injected runtime.
pub(super) struct Runtime {
    /// Its `rlib`, in a directory where dependents look.
    pub library: PathBuf,
    /// Whether probes work in a `const fn`.
    pub is_const: bool,
}

/// A directory for what `options` produce, and a lock that keeps parallel wrappers out of it.
fn cache(settings: &Settings, options: &[String]) -> Result<(PathBuf, File), Error> {
    let flavor = &settings.flavor;
    let key = short_digest(format!("{}{}{options:?}", flavor.tool, flavor.compiler));
    let directory = settings.build_dir.join("toolchain").join(key);
    fs::create_dir_all(&directory).at(&directory)?;
    let lock = File::create(directory.join("lock")).at(&directory)?;
    lock.lock().at(&directory)?;
    Ok((directory, lock))
}

fn succeeded(output: Output, task: &'static str) -> Result<Vec<u8>, Error> {
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    output
        .status
        .success()
        .then_some(output.stdout)
        .ok_or(Error::Compiler { task, message })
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
        let output = Command::new(&invocation.rustc)
            .arg("--print=cfg")
            .args(&options)
            .output();
        let printed = succeeded(
            output.at(invocation.rustc.as_ref())?,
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

/// Gets the runtime for this compilation's target.
pub(super) fn runtime(
    settings: &Settings,
    invocation: &Invocation,
    package_path: &str,
) -> Result<Runtime, Error> {
    let flavor = &settings.flavor;
    let mut options = invocation.target_options();
    options.extend(
        flavor
            .private_runtimes
            .then(|| format!("-Cmetadata={}", short_digest(package_path))),
    );
    let is_prebuilt = options.is_empty() && flavor.compiler == PREBUILT_FOR;
    options.extend(flavor.count.then(|| runtime_build::COUNT_OPTION.to_owned()));
    let (directory, _lock) = cache(settings, &options)?;
    let [unstable, stable] = ["unstable.rlib", "stable.rlib"].map(|name| directory.join(name));
    if !is_prebuilt && !unstable.exists() && !stable.exists() {
        let compile = |name: &Path| {
            let built =
                runtime_build::compile(&invocation.rustc, &directory, &options, name == unstable);
            let (library, output) = built.at(&directory)?;
            succeeded(output, "compile the coverage runtime")?;
            fs::rename(library, name).at(name)
        };
        compile(&unstable).or_else(|_| compile(&stable))?;
    }
    let is_const = !stable.exists();
    let bytes = match is_prebuilt {
        true => PREBUILT[usize::from(flavor.count)].to_vec(),
        false => fs::read(if is_const { unstable } else { stable }).at(&directory)?,
    };
    // Tests that run rustc themselves look among the other libraries.
    let shared = invocation.deps_dir(&settings.build_dir);
    let home = shared.map_or_else(|| settings.runtime_dir(), Path::to_owned);
    let library = home.join(format!("lib__cover_rt-{}.rlib", short_digest(&bytes)));
    if !library.exists() {
        fs::create_dir_all(&home).at(&home)?;
        covdata::write_atomically(&library, |file| file.write_all(&bytes))?;
    }
    Ok(Runtime { library, is_const })
}
