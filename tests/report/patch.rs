//! Patch coverage, with real git.

use crate::fixture::Crate;
use crate::model::GATED;
use crate::project::{CART, CART_RAN, Outcome, Project};
use cover_report::diff::{Diff, Hunk};

/// Each changed line as `PATH:LINE STATE`.
fn states(project: &Project, flags: &str) -> Vec<String> {
    let json = project.json(flags);
    let of_file = |file: &serde_json::Value| {
        let lines = file["lines"].as_array().unwrap().iter();
        let name = file["filename"].as_str().unwrap();
        Vec::from_iter(lines.map(|line| {
            format!(
                "{name}:{} {}",
                line["line"],
                line["state"].as_str().unwrap()
            )
        }))
    };
    json["patch"]["files"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(of_file)
        .collect()
}

/// [`CART`] is measured at `path`, and `base` has it with each of `words` spelled otherwise.
pub fn edited(path: &str, words: &[&str]) -> Project {
    let project = Project::new();
    project.write(
        path,
        words
            .iter()
            .fold(CART.into(), |text: String, word| text.replace(word, "old")),
    );
    project.commit("base");
    project.measure("cart", path, CART, CART_RAN);
    project
}

#[test]
fn a_continuation_line_counts_for_its_statement() {
    let project = edited("src/lib.rs", &["discount", ".sum()", "refund"]);
    assert_eq!(
        states(&project, "--diff base"),
        ["src/lib.rs:3 missed", "src/lib.rs:5 hit"]
    );
    project
        .report("--diff base --fail-under-patch 50")
        .passes()
        .prints("Patch coverage (base): 50.00%, 1 of 2 changed lines");
    project
        .report("--diff base --fail-under-patch 51")
        .fails("cover 1 more\n  src/lib.rs:3: never ran");
    project
        .report("--diff base --github")
        .prints("file=src/lib.rs,line=3,")
        .omits("line=11");
    let markdown = project.report("--diff base --markdown").stdout;
    assert!(
        markdown
            .find("| `src/lib.rs:3` | never ran | `discount();` |")
            .unwrap()
            < markdown.find("Total").unwrap()
    );
}

#[test]
fn a_patch_of_comments_and_tests_passes_and_says_so() {
    let project = Project::new();
    project.write("src/lib.rs", CART);
    project.commit("base");
    project.measure(
        "cart",
        "src/lib.rs",
        &CART.replace("        discount", "        // why\n        discount"),
        &[2],
    );
    project.write("Cargo.toml", "");
    project.write("sys/Cargo.toml", "package.build = 'make/main.rs'");
    for path in [
        "README.md",
        "build.rs",
        "sys/make/main.rs",
        "sys/make/probe.rs",
        "tests/it.rs",
        "src/cart_tests.rs",
        "target/debug/out.rs",
    ] {
        project.write(path, CART);
    }
    project.write("target/CACHEDIR.TAG", "");
    project
        .report("--diff base --fail-under-patch 100")
        .passes()
        .prints("no coverable line changed");
}

#[test]
fn the_diff_is_against_the_merge_base() {
    let project = Project::new();
    project.write("src/lib.rs", CART.replace("done", "old"));
    project.commit("fork");
    project.write(
        "src/lib.rs",
        CART.replace("done", "old").replace("undo", "theirs"),
    );
    project.commit("theirs");
    project.git("checkout -q -b topic fork");
    project.measure("cart", "src/lib.rs", CART, CART_RAN);
    project.commit("ours");
    assert_eq!(states(&project, "--diff main"), ["src/lib.rs:7 hit"]);
    project.write("src/lib.rs", "");
    assert_eq!(
        states(&project, "--diff main --revision ours"),
        ["src/lib.rs:7 hit"]
    );
}

#[test]
fn code_that_no_build_compiled_counts_unless_it_is_allowed() {
    let project = Project::new();
    project.write("src/lib.rs", "fn run() {\n    start();\n    stop();\n}\n");
    project.commit("base");
    project.measure("app", "src/lib.rs", GATED, &[2, 10]);
    project.write(
        "unbuilt/src/lib.rs",
        "// Docs.\nstruct S;\nfn f() {\n    g();\n}\n",
    );
    let expected = [
        "src/lib.rs:4 not_compiled",
        "src/lib.rs:8 not_counted",
        "src/lib.rs:9 not_counted",
        "unbuilt/src/lib.rs:4 not_compiled",
    ];
    assert_eq!(states(&project, "--diff base"), expected);
    let gate = || project.report("--diff base --fail-under-patch 1");
    gate()
        .fails(r#"src/lib.rs:4: not compiled: cfg(feature = "extra")"#)
        .prints("for another target: cfg(windows)");
    project.configure(r#"allow-uncompiled-cfg = ['feature="extra"']"#);
    gate().fails("(0/1)");
    project.configure("allow-uncompiled-cfg = ['extra']\nallow-uncompiled = ['unbuilt']");
    gate()
        .passes()
        .prints("unbuilt/src/lib.rs:4: not counted: allowed by the config");
}

#[test]
fn renames_odd_paths_and_line_ends_change_nothing() {
    let path = "src/né \"x\" b/y.rs";
    let project = Project::new();
    project.write("src/lib.rs", CART.replace("done", "old"));
    project.commit("base");
    std::fs::remove_file(project.root().join("src/lib.rs")).unwrap();
    project.measure("cart", path, CART, CART_RAN);
    let expected = [format!("{path}:7 hit")];
    assert_eq!(states(&project, "--diff base"), expected);
    assert!(
        project.git("status --porcelain").contains("??"),
        "the user's index is untouched"
    );
    project.write(path, format!("\u{feff}{}", CART.replace('\n', "\r\n")));
    assert_eq!(states(&project, "--diff base"), expected);
    project.commit("next");
    project.git("diff base -M10 --output=../change.diff");
    assert_eq!(states(&project, "--diff-file ../change.diff"), expected);
}

#[test]
fn git_settings_change_nothing() {
    let project = edited("src/é b.rs", &["discount", "done"]);
    let expected = ["src/é b.rs:3 missed", "src/é b.rs:7 hit"];
    let settings = [
        "diff.mnemonicPrefix true",
        "core.quotePath false",
        "color.ui always",
        "diff.noprefix true",
        "diff.interHunkContext 9",
        "diff.suppressBlankEmpty true",
    ];
    for setting in settings {
        project.git(&format!("config {setting}"));
        project.git("diff base --output=../change.diff");
        assert_eq!(
            states(&project, "--diff-file ../change.diff"),
            expected,
            "{setting}"
        );
    }
    project.git("config diff.external false");
    project.write(".gitattributes", "*.rs -diff");
    assert_eq!(states(&project, "--diff base"), expected);
}

#[test]
fn the_workspace_may_lie_in_a_subdirectory() {
    let project = Project::new();
    project.write("rust/Cargo.toml", "");
    project.write("rust/src/lib.rs", CART.replace("done", "old"));
    project.commit("base");
    project.write("rust/src/lib.rs", CART);
    project.write("other/src/lib.rs", CART);
    let mut build = Crate::new("cart").file("src/lib.rs", CART, CART_RAN);
    build.info().workspace = "rust".into();
    build.save(&project.data());
    project.git("config diff.relative true");
    project.write("../change.diff", project.git("-C rust diff base"));
    for flags in [
        "--diff base",
        "--diff base --source-root rust",
        "--diff-file ../change.diff",
    ] {
        assert_eq!(
            states(&project, flags),
            ["rust/src/lib.rs:7 hit"],
            "{flags}"
        );
    }
}

#[test]
fn a_shallow_clone_is_told_how_to_fetch_the_base() {
    let project = edited("src/lib.rs", &["done"]);
    project.git("branch target");
    project.commit("next");
    for (name, option, revision) in [
        ("one", "--single-branch", "origin/main~1"),
        ("all", "--no-single-branch", "origin/target"),
    ] {
        let origin = format!("file://{}", project.root().display());
        Outcome::of(
            project
                .command("git")
                .args(["clone", "-q", "--depth=1", option, &origin])
                .arg(project.beside(name)),
        )
        .passes();
        project
            .report(&format!("--source-root ../{name} --diff {revision}"))
            .fails("git fetch --unshallow");
    }
    project
        .report("--diff nowhere")
        .fails("no commit `nowhere`");
}

#[test]
fn a_diff_that_is_damaged_or_of_other_sources_is_refused() {
    let project = edited("src/lib.rs", &["done"]);
    let diff = project.git("diff base");
    let report = |text: &str| {
        project.write("../change.diff", text);
        project.report("--diff-file ../change.diff --fail-under-patch 100")
    };
    report("").passes().prints("no coverable line changed");
    report(&format!("\u{feff}{}", diff.replace('\n', "\r\n")))
        .passes()
        .prints("1 of 1 changed line");
    report(&diff.repeat(2)).fails("changes src/lib.rs twice");
    report(&diff.replace('\n', "  \n"))
        .passes()
        .prints("1 of 1 changed line");
    report(&diff.replace('\n', "\r")).fails("not a unified diff");
    report(&diff.replace("@@ -", "@@\u{a0}-")).fails("damaged");
    report(&format!("{diff}+    stray();\n")).fails("damaged");
    report("404: Not Found").fails("not a unified diff");
    report(&diff[..diff.find("+    done").unwrap()]).fails("cut short");
    report(&diff.replace("+    done", "+    other"))
        .fails("line 7 of src/lib.rs is not the one in the sources");
    report(&diff.replace("src/", "source/")).fails("source/lib.rs, which cannot be read");
}

#[test]
fn a_diff_gives_old_and_new_ranges() {
    let text = "--- old/a.rs\t2020-01-01\n+++ new/a.rs\t2020-01-02\n@@ -2,4 +2,4 @@\n--- x\n keep\n+++ y\n \n-last\n\\ No newline at end of file\n+end\n\
        diff --git a/gone b/gone\ndeleted file mode 100644\n";
    let diff = Diff::parse(text.as_bytes(), "test").unwrap();
    let hunk = |old, new, added: &[&str]| Hunk {
        old,
        new,
        added: added.iter().map(|&line| line.into()).collect(),
    };
    assert_eq!(diff.files[0].new_path.as_deref(), Some("a.rs"));
    assert_eq!(
        diff.files[0].hunks,
        [
            hunk(2..3, 2..2, &[]),
            hunk(4..4, 3..4, &["++ y"]),
            hunk(5..6, 5..6, &["end"])
        ]
    );
    assert_eq!(
        (
            diff.files[1].old_path.as_deref(),
            diff.files[1].new_path.as_deref()
        ),
        (Some("gone"), None)
    );
}
