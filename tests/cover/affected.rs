//! `cargo cover affected`: what each kind of change selects, and what `--run` reports.

use crate::project::{Project, finish, manifest};

const BASE: &str = r#"pub const LIMIT: u32 = 3;
pub fn double(n: u32) -> u32 { n * 2 }
/// ```
/// assert_eq!(base::triple(1), 3);
/// ```
pub fn triple(n: u32) -> u32 { n * 3 }
pub const fn early() -> u32 { 1 + 0 }
#[cfg_attr(coverage_nightly, coverage(off))]
pub fn excluded() -> u32 { 2 + 0 }
#[macro_export]
macro_rules! five { () => { 5 + 0 } }
#[cfg(test)]
mod tests {
    fn helper() -> u32 { 6 + 0 }
    #[test] fn doubles() { assert_eq!(super::double(3), helper()) }
    #[test] fn triples() { assert_eq!(super::triple(2), 6) }
    #[test] #[ignore] fn ignored() { super::double(1); }
}
"#;

const DOC: &str = "src/lib.rs - triple (line 3)";

fn commit(project: &Project) {
    for arguments in [
        "init -q",
        "add -A",
        "-c user.name=test -c user.email=test@example.com commit -qm all",
    ] {
        finish(&mut project.command("git", arguments)).expect(0);
    }
}

/// `user` depends on `base`, and `other` on nothing.
fn workspace() -> Project {
    let quiet = "[lib]\ndoctest = false\n";
    let project = Project::with(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = [\"base\", \"user\", \"other\"]\nresolver = \"2\"",
        ),
        (".gitignore", "target\nCargo.lock"),
        ("base/Cargo.toml", &manifest("base", "")),
        ("base/src/lib.rs", BASE),
        ("base/data.txt", "one"),
        (
            "user/Cargo.toml",
            &manifest(
                "user",
                &format!("{quiet}[dependencies]\nbase = {{ path = \"../base\" }}"),
            ),
        ),
        (
            "user/src/lib.rs",
            "pub fn four() -> u32 { base::double(2) }\n#[test] fn uses() { assert_eq!(four(), 4) }",
        ),
        ("other/Cargo.toml", &manifest("other", quiet)),
        (
            "other/src/lib.rs",
            "pub fn unused() {}\n#[test] fn alone() {}",
        ),
    ]);
    commit(&project);
    project
}

fn edit(project: &Project, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{old}");
    project.write(file, text.replacen(old, new, 1));
}

/// The names of the selected tests, and the reasons.
fn affected(project: &Project, arguments: &str) -> (String, String) {
    let run = project
        .cover(&format!("affected --since HEAD {arguments}"))
        .expect(0);
    let names: Vec<_> = run
        .stdout
        .lines()
        .filter_map(|line| line.rsplit('\t').next())
        .collect();
    (
        names.join(", ").replace(&format!("base/{DOC}"), "doc"),
        run.stderr,
    )
}

#[test]
fn each_kind_of_change_selects_what_it_can_reach() {
    let project = workspace();
    assert!(
        project
            .cover("affected --since HEAD")
            .expect(1)
            .stderr
            .contains("--per-test")
    );
    project.cover("--per-test").expect(0);
    let (all, lib) = (
        "tests::doubles, tests::triples, doc, uses",
        "base/src/lib.rs",
    );
    let cases = [
        (
            lib,
            "pub const LIMIT",
            "// moves every line\npub const  LIMIT",
            "",
            "0 of 5",
        ),
        (
            lib,
            "n * 2",
            "n + n",
            "tests::doubles, uses",
            "`double` changed",
        ),
        (
            lib,
            "n * 3",
            "3 * n",
            "tests::triples, doc",
            "`triple` changed",
        ),
        (
            lib,
            "= 3;",
            "= 4;",
            all,
            "base/src/lib.rs:1 changed outside",
        ),
        (lib, "1 + 0", "1", all, "lib.rs:7"),
        (lib, "2 + 0", "2", all, "is not measured"),
        (lib, "5 + 0", "5", all, "lib.rs:11"),
        (
            lib,
            "6 + 0",
            "6",
            "tests::doubles, tests::triples",
            "test code",
        ),
        (
            lib,
            "triple(2), 6",
            "triple(3), 9",
            "tests::triples",
            "new or changed",
        ),
        (lib, "#[ignore] ", "", "tests::ignored", "new or changed"),
        (lib, "triple(1), 3", "triple(0), 0", "doc", "doctests"),
        ("base/data.txt", "one", "two", all, "base/data.txt"),
        (
            "user/Cargo.toml",
            "[lib]",
            "[lib] ",
            "uses",
            "user/Cargo.toml",
        ),
    ];
    for (file, old, new, expected, reason) in cases {
        let before = project.read(file);
        edit(&project, file, old, new);
        let (names, reasons) = affected(&project, "");
        assert!(
            names == expected && reasons.contains(reason),
            "{new}: {names}\n{reasons}"
        );
        project.write(file, before);
    }
}

#[test]
fn data_of_another_revision_or_build_selects_more() {
    let project = workspace();
    project.cover("--per-test --lib").expect(0);
    project
        .cover("affected --since HEAD --fail-under-lines 99")
        .expect(2);
    edit(&project, "base/src/lib.rs", "n * 3", "3 * n");
    commit(&project);
    assert_eq!(affected(&project, "--lib").0, "tests::triples");
    assert!(
        affected(&project, "--lib --mode count")
            .1
            .contains("4 of 4")
    );
    assert!(
        project
            .cover("affected --since nowhere")
            .expect(1)
            .stderr
            .contains("nowhere")
    );
}

#[test]
fn a_function_that_a_build_script_runs_selects_all_of_that_package() {
    let project = workspace();
    project.write(
        "other/Cargo.toml",
        manifest(
            "other",
            "[build-dependencies]\nbase = { path = \"../base\" }",
        ),
    );
    project.write("other/build.rs", "fn main() { base::triple(1); }");
    commit(&project);
    project.cover("--per-test --lib").expect(0);
    edit(&project, "base/src/lib.rs", "n * 3", "3 * n");
    assert_eq!(affected(&project, "--lib").0, "tests::triples, alone");
}

fn assert_run_equals_a_full_one(runner: &str) -> Project {
    let project = workspace();
    // It merges doctests into one binary.
    edit(&project, "base/Cargo.toml", "2021", "2024");
    commit(&project);
    project
        .cover(&format!("{runner} --per-test --mode count"))
        .expect(0);
    edit(
        &project,
        "base/src/lib.rs",
        "n * 2",
        "\nlet sum = n + n;\nsum\n",
    );
    let run = project
        .cover("affected --since HEAD --run --mode count --lcov")
        .expect(0);
    assert!(
        run.stderr.contains("doubles") && !run.stderr.contains("triple"),
        "{}",
        run.stderr
    );
    let credited = || {
        project
            .cover("report --tests-for base/src/lib.rs:9")
            .expect(0)
            .stdout
    };
    let carried = credited();
    assert_eq!(
        run.stdout,
        project
            .cover(&format!("{runner} --per-test --mode count --lcov"))
            .expect(0)
            .stdout
    );
    assert_eq!(carried, credited());
    edit(&project, "base/src/lib.rs", "n * 3", "n * 4");
    assert_ne!(
        project
            .cover("affected --since HEAD --run --mode count")
            .code,
        Some(0)
    );
    project
}

#[test]
fn skipped_tests_keep_their_coverage() {
    assert_run_equals_a_full_one("test");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_runs_the_selection() {
    let project = assert_run_equals_a_full_one("nextest");
    edit(&project, "base/src/lib.rs", "n * 4", "n * 3");
    let filterset = project
        .cover("affected --since HEAD --mode count --format nextest")
        .expect(0)
        .stdout;
    let listed = finish(
        project
            .command("cargo", "nextest list --message-format oneline -E")
            .arg(filterset.trim()),
    )
    .expect(0);
    assert_eq!(listed.stdout, "base tests::doubles\nuser uses\n");
}
