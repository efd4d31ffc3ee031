//! Other targets. `COVER_TEST_TOOLCHAIN` must name a toolchain that has their standard libraries.

use crate::marks::Lcov;
use crate::project::{Project, finish};

#[test]
#[ignore = "needs Node and the wasm32 target"]
fn wasm_in_node_hands_its_counters_to_a_sink() {
    let project = Project::copy_of("wasm");
    let runtime = concat!(env!("CARGO_MANIFEST_DIR"), "/runtime");
    project.write(
        "Cargo.toml",
        project.read("Cargo.toml").replace("../../runtime", runtime),
    );
    for (flags, profile) in [
        ("--mode set --release", "release"),
        ("--mode count", "debug"),
    ] {
        project
            .cover(&format!(
                "build --strict --target wasm32-unknown-unknown {flags}"
            ))
            .expect(0);
        let arguments =
            format!("run.mjs target/cover/wasm32-unknown-unknown/{profile}/module.wasm ../run.tar");
        assert_eq!(
            finish(&mut project.command("node", &arguments))
                .expect(0)
                .stdout,
            "-1 1 1\n"
        );
        let lcov = project.lcov("report -i ../run.tar");
        assert_eq!(
            lcov.mismatches(&project.root, &project.root, profile == "debug"),
            [""; 0]
        );
    }
}

#[test]
#[ignore = "needs qemu-user and the aarch64 target"]
fn aarch64_under_a_runner() {
    for case in [
        "fork_threads",
        "const_eval",
        "crate_types",
        "proc_macros",
        "try_operator",
    ] {
        let project = Project::copy_of(&format!("hazards/{case}"));
        let config = "[target.aarch64-unknown-linux-gnu]\nlinker = \"aarch64-linux-gnu-gcc\"\nrunner = \"qemu-aarch64 -L /usr/aarch64-linux-gnu\"\n";
        project.write(".cargo/config.toml", config);
        for mode in ["set", "count"] {
            let run = project.cover(&format!("--workspace --tests --strict --target aarch64-unknown-linux-gnu --mode {mode} --lcov"));
            let problems = Lcov::parse(&run.expect(0).stdout).mismatches(
                &project.root,
                &project.root,
                mode == "count",
            );
            assert_eq!(problems, [""; 0], "{case} in {mode} mode");
        }
    }
}

/// A library needs no linker, so the runtime and the probes go all the way to machine code.
#[test]
#[ignore = "needs the Windows and macOS targets"]
fn windows_and_macos_code_is_generated() {
    let project = Project::copy_of("hazards/const_eval");
    for target in ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"] {
        for mode in ["set", "count"] {
            project
                .cover(&format!("build --strict --target {target} --mode {mode}"))
                .expect(0);
            let library = std::fs::read(
                project
                    .root
                    .join(format!("target/cover/{target}/debug/libconst_eval.rlib")),
            )
            .unwrap();
            assert!(String::from_utf8_lossy(&library).contains(&format!("rustcover-v1\0{mode}")));
        }
    }
}
