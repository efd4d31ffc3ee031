//! Compiles the runtime ahead of time for the compiler that builds us, which is usually the one
//! that we will measure with. That takes most of a second off each project's first run.

#[path = "src/wrapper/runtime_build.rs"]
mod runtime_build;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let mut compiler = Command::new(&rustc).arg("-vV").output()?.stdout;
    for (mode, options) in [
        ("set", vec![]),
        ("count", vec![runtime_build::COUNT_OPTION.to_owned()]),
    ] {
        let (library, output) = runtime_build::compile(&rustc, &out, &options, true)?;
        if !output.status.success() {
            // No compiler will match, and each project compiles its own.
            compiler.clear();
        }
        fs::write(out.join(mode), fs::read(library).unwrap_or_default())?;
    }
    println!("cargo::rerun-if-changed=src/wrapper/runtime_build.rs");
    fs::write(out.join("compiler"), compiler)
}
