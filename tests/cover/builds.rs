//! The instrumented build takes what it can from the plain one, and changes nothing of it.

use crate::commands::{LIBRARY, workspace};
use crate::marks::Lcov;
use crate::project::{NEW_LAYOUT, Project, files_below, finish, manifest};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A workspace with a `cdylib` and a dependency that is no member and has a build script.
fn with_dependency() -> Project {
    let root = manifest(
        "app",
        "[lib]\ncrate-type = [\"rlib\", \"cdylib\"]\n[features]\nextra = []\n[dependencies]\ndep = { path = \"dep\" }\n[workspace]\nexclude = [\"dep\"]",
    );
    let script = "fn main() {\n    std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/n.rs\", \"7\").unwrap();\n}\n";
    Project::with(&[
        ("Cargo.toml", &root),
        ("build.rs", script),
        (
            "src/lib.rs",
            &format!("{LIBRARY}#[test]\nfn seven() {{\n    assert_eq!(dep::n(), 7);\n}}\n"),
        ),
        ("dep/Cargo.toml", &manifest("dep", "")),
        ("dep/build.rs", script),
        (
            "dep/src/lib.rs",
            "pub fn n() -> u8 {\n    include!(concat!(env!(\"OUT_DIR\"), \"/n.rs\"))\n}\n",
        ),
    ])
}

fn state_of(directory: &Path) -> Vec<(PathBuf, SystemTime, Vec<u8>)> {
    let describe = |path: PathBuf| {
        (
            path.clone(),
            path.metadata().unwrap().modified().unwrap(),
            fs::read(path).unwrap(),
        )
    };
    files_below(directory).into_iter().map(describe).collect()
}

fn is_instrumented(binary: &Path) -> bool {
    fs::read(binary)
        .unwrap()
        .windows(12)
        .any(|bytes| bytes == b"rustcover-v1")
}

#[test]
fn dependencies_come_from_the_plain_build_which_stays_as_it_was() {
    let project = with_dependency();
    project.cargo("test").expect(0);
    let before = (
        state_of(&project.root),
        state_of(&project.root.join("target/debug")),
    );
    assert_eq!(project.cover("").expect(0).compiled(), ["app"]);
    assert_eq!(project.cover("").expect(0).compiled(), [""; 0]);
    // A dependency that is rebuilt must not be rewritten through a link.
    finish(project.cover_command("").env("RUSTFLAGS", "--cfg other")).expect(0);
    assert!(
        before
            == (
                state_of(&project.root),
                state_of(&project.root.join("target/debug"))
            )
    );
    assert_eq!(project.cargo("test").expect(0).compiled(), [""; 0]);

    project.cover("build").expect(0);
    project.cargo("build").expect(0);
    let library = format!("debug/libapp{}", std::env::consts::DLL_SUFFIX);
    assert!(is_instrumented(
        &project.root.join("target/cover").join(&library)
    ));
    assert!(!is_instrumented(
        &project.root.join("target").join(&library)
    ));
}

#[test]
fn a_directory_for_each_crate_works_as_one_for_all_does() {
    let project = with_dependency();
    let documented =
        "/// ```\n/// app::documented();\n/// ```\npub fn documented() {\n    dep::n();\n}\n";
    project.write("src/lib.rs", documented);
    // It shares its name with a library, and the package's `out` directories look alike.
    project.write(
        "examples/app.rs",
        "fn main() {\n    app::documented();\n}\n",
    );
    finish(project.command("cargo", "test").envs(NEW_LAYOUT)).expect(0);
    let cover = |arguments| finish(project.cover_command(arguments).envs(NEW_LAYOUT)).expect(0);
    let run = cover("--strict --lcov");
    assert_eq!(run.compiled(), ["app"]);
    assert_eq!(Lcov::parse(&run.stdout).count("src/lib.rs", 5), Some(1));
    assert!(project.root.join("target/cover/debug/build/app").exists());

    cover("run --example app --no-default-ignore-filename-regex");
    let packages = project.covdata("pkglist -i target/cover/data").expect(0);
    assert_eq!(packages.stdout, "app\napp/example/app\n");
}

#[test]
fn doctests_alone_find_the_runtime_in_a_first_build() {
    let project = Project::copy_of("hazards/doctests_2024");
    let mut command = project.cover_command("--doc --strict --lcov");
    let run = finish(command.envs(NEW_LAYOUT)).expect(0);
    assert!(!run.stderr.contains("can't find crate"), "{}", run.stderr);
    let lines = Lcov::parse(&run.stdout).lines;
    assert!(lines["src/lib.rs"].values().any(|&count| count > 0));
}

#[test]
fn a_plain_build_that_is_under_way_gives_nothing() {
    for name in [".cargo-lock", ".cargo-build-lock"] {
        let project = with_dependency();
        project.cargo("test").expect(0);
        let lock = fs::File::create(project.root.join("target/debug").join(name)).unwrap();
        lock.lock().unwrap();
        assert_eq!(project.cover("").expect(0).compiled(), ["app", "dep"]);
    }
}

#[test]
fn every_spelling_of_a_compiler_flag_is_understood() {
    let library = "#[cfg(not(debug_assertions))]\npub fn fast() {\n    println!();\n}\n#[test]\nfn runs() {\n    fast();\n}\n";
    let project = Project::with(&[("src/lib.rs", library)]);
    for flags in [
        "-O --emit=asm --print=native-static-libs",
        "--codegen opt-level=1",
        "--codegen=debug-assertions=no",
        "-Cdebug_assertions=no",
        "-Copt-level=1 -Zembed-metadata=no",
    ] {
        let mut command = project.cover_command("--lib --strict --lcov");
        command.env("RUSTFLAGS", flags).env("RUSTC_BOOTSTRAP", "1");
        let lcov = Lcov::parse(&finish(&mut command).expect(0).stdout);
        assert_eq!(lcov.count("src/lib.rs", 3), Some(1), "{flags}");
    }
}

#[test]
fn names_that_cargo_gives_its_own_directories_hide_no_crate() {
    let rest = "[workspace]\n[profile.out]\ninherits = \"dev\"";
    let project = Project::with(&[
        ("Cargo.toml", &manifest("tmp", rest)),
        ("src/lib.rs", LIBRARY),
    ]);
    for layout in [&NEW_LAYOUT[..], &[]] {
        let mut command = project.cover_command("--lib --profile out --lcov");
        let run = finish(command.envs(layout.iter().copied())).expect(0);
        assert_eq!(Lcov::parse(&run.stdout).files(), ["src/lib.rs"]);
    }
}

#[test]
fn a_build_with_nothing_to_measure_says_why() {
    let project = Project::with(&[("tests/only.rs", LIBRARY)]);
    let stderr = project.cover("").expect(1).stderr;
    assert!(
        stderr.contains("nothing in this build is measured"),
        "{stderr}"
    );
    let lcov = project.lcov("--no-default-ignore-filename-regex");
    assert_eq!(lcov.files(), ["tests/only.rs"]);
}

#[test]
fn a_cdylib_is_rebuilt_for_each_mode() {
    let project = with_dependency();
    project.write(
        "tests/twice.rs",
        "#[test]\nfn twice() {\n    assert_eq!(app::sign(1) + app::sign(1), 2);\n}\n",
    );
    for (mode, count) in [("count", 2), ("set", 1), ("count", 2)] {
        assert_eq!(
            project
                .lcov(&format!("--test twice --mode {mode}"))
                .count("src/lib.rs", 11),
            Some(count)
        );
    }
}

#[test]
fn edits_are_seen_and_counted_rightly_by_incremental_builds() {
    let project = workspace();
    project.lcov("--mode count");
    let grown = LIBRARY.replace(
        "    println!(\"line 5\");",
        "    for _ in 0..3 {\n        println!();\n    }",
    );
    project.write("src/lib.rs", &grown);
    let lcov = project.lcov("--mode count");
    assert_eq!(
        [5, 6, 10, 11, 13].map(|line| lcov.count("src/lib.rs", line)),
        [1, 3, 2, 1, 1].map(Some)
    );
    project.write("src/lib.rs", LIBRARY);
    assert_eq!(
        [5, 8].map(|line| project.lcov("--mode count").count("src/lib.rs", line)),
        [Some(1), Some(2)]
    );
}

#[test]
fn dependencies_build_scripts_and_generated_files_are_measured_on_request() {
    let project = with_dependency();
    assert_eq!(project.lcov("").files(), ["src/lib.rs"]);
    assert_eq!(
        project
            .lcov("--dep-coverage dep")
            .count("dep/src/lib.rs", 2),
        Some(1)
    );
    for _ in 0..2 {
        assert_eq!(
            project.lcov("--include-build-script").count("build.rs", 2),
            Some(1)
        );
    }
    project.write(
        "tests/a.rs",
        "fn helper() {\n    println!();\n}\n#[test]\nfn a() {\n    helper();\n}\n",
    );
    assert_eq!(
        project.lcov("--no-default-ignore-filename-regex").lines["tests/a.rs"],
        [(2, 1)].into()
    );
    assert!(
        project
            .cover("--dep-coverage absent")
            .expect(1)
            .stderr
            .contains("no dependency `absent`")
    );
}

#[test]
fn what_proc_macros_run_counts_on_request() {
    let project = Project::copy_of("hazards/member_in_compiler");
    assert_eq!(
        project
            .lcov("--workspace --lib --include-proc-macros")
            .count("shared/src/lib.rs", 6),
        Some(1)
    );
}

#[test]
fn the_users_flags_config_and_wrapper_keep_working() {
    let project = with_dependency();
    project.write("src/main.rs", "fn main() {\n    #[cfg(all(from_flags, coverage))]\n    println!(env!(\"FROM_CONFIG\"));\n}\n");
    project.write_script(
        "log.sh",
        "#!/bin/sh\necho \"$3\" >> \"$(dirname \"$0\")/log\"\nexec \"$@\"\n",
    );
    project.write(
        ".cargo/config.toml",
        "[env]\nFROM_CONFIG = \"seen\"\n[build]\nrustc-wrapper = \"./log.sh\"\n",
    );
    let run = |arguments| {
        let mut command = project.cover_command(arguments);
        finish(
            command
                .env("RUSTFLAGS", "--cfg from_flags")
                .env("CARGO_TARGET_DIR", project.outside("built")),
        )
        .expect(0)
        .stdout
    };
    assert_eq!(run("run --no-report"), "seen\n");
    assert!(
        project.read("log").lines().any(|name| name == "dep")
            && !project.read("log").lines().any(|name| name == "app")
    );
    assert_eq!(run("run --no-report --no-cfg-coverage"), "");
    assert!(project.outside("built/cover/data").exists() && !project.root.join("target").exists());
}

#[test]
fn an_old_compiler_is_refused() {
    let project = workspace();
    project.write_script(
        "old.sh",
        "#!/bin/sh\nrustc \"$@\" | sed 's/^release: .*/release: 1.84.1/'\n",
    );
    let stderr = finish(
        project
            .cover_command("")
            .env("RUSTC", project.root.join("old.sh")),
    )
    .expect(1)
    .stderr;
    assert!(
        stderr.contains("uses Rust 1.84.1, and cargo-cover needs 1.85"),
        "{stderr}"
    );
}

#[test]
#[ignore = "needs sccache"]
fn sccache_serves_dependencies_and_never_answers_for_a_member() {
    let project = with_dependency();
    let run = |mut command: std::process::Command| {
        command
            .env("RUSTC_WRAPPER", "sccache")
            .env("CARGO_INCREMENTAL", "0")
            .env("SCCACHE_IDLE_TIMEOUT", "30");
        finish(
            command
                .env("SCCACHE_DIR", project.outside("cache"))
                .env("SCCACHE_SERVER_UDS", project.outside("socket")),
        )
        .expect(0)
        .stdout
    };
    run(project.command("cargo", "test"));
    for _ in 0..2 {
        fs::remove_dir_all(project.root.join("target")).unwrap();
        assert_eq!(
            Lcov::parse(&run(project.cover_command("--lcov"))).count("src/lib.rs", 9),
            Some(1)
        );
    }
    let statistics = run(project.command("sccache", "--stop-server"));
    assert!(statistics.contains("Cache hits (Rust)"), "{statistics}");
}
