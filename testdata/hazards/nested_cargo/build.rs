//! Builds and runs a member with Cargo, and tries out the compiler, as many build scripts do.
use std::{env, path::Path, process::Command};

fn main() {
    let out = env::var("OUT_DIR").unwrap();
    let mut cargo = Command::new(env::var("CARGO").unwrap());
    cargo.args(["run", "--quiet", "--package", "tool", "--target-dir"]).arg(Path::new(&out).join("nested"));
    println!("cargo::rustc-env=ANSWER={}", String::from_utf8(cargo.output().unwrap().stdout).unwrap());

    let wrappers = ["RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER", "RUSTC"].map(env::var_os);
    let mut words = wrappers.into_iter().flatten().filter(|word| !word.is_empty());
    let mut rustc = Command::new(words.next().unwrap());
    rustc.args(words).args(["--crate-name", "trial", "tool/src/main.rs", "--emit=dep-info,metadata"]);
    assert!(rustc.args(["--out-dir", &out]).status().unwrap().success());
}
