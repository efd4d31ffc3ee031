//! Data of several releases, reported against one.

use crate::fixture::Crate;
use crate::project::Project;

const KEPT: &str = "fn kept() {\n    a();\n}\n";
const MOVED: &str = "fn moved() {\n    b();\n}\n";
const EDITED_1: &str = "fn edited() {\n    c();\n}\n";
const EDITED_2: &str = "fn edited() {\n    d();\n}\n";

/// Path, text and the lines that ran.
type Source<'a> = (&'a str, &'a str, &'a [u32]);

/// Writes the files, and a run of the crate that they make up.
fn release(project: &Project, name: &str, commit: &'static str, files: &[Source]) {
    let mut build = Crate::new(name).at(commit);
    for &(path, text, ran) in files {
        project.write(path, text);
        build = build.file(path, text, ran);
    }
    build.save(&project.data());
}

fn entries(project: &Project, flags: &str) -> String {
    project
        .report(&format!("--lcov --fail-under-lines 0 {flags}"))
        .passes()
        .records("FNDA")
}

#[test]
fn unchanged_functions_keep_their_counts_wherever_they_move() {
    let project = Project::new();
    release(
        &project,
        "app",
        "v1",
        &[
            ("lib.rs", &format!("{KEPT}{EDITED_1}"), &[2, 5]),
            ("old.rs", MOVED, &[2, 2]),
        ],
    );
    project.commit("v1");
    project.git("rm -q old.rs");
    let relaid = format!("{EDITED_2}\n{}", KEPT.replace("    a", "    // why\n    a"));
    release(
        &project,
        "app",
        "v2",
        &[("lib.rs", &relaid, &[7]), ("new.rs", MOVED, &[2])],
    );

    assert_eq!(entries(&project, ""), "0,edited 2,kept 3,moved");
    assert_eq!(project.report("--lcov").records("DA"), "2,0 7,2 2,3");
    project
        .report("")
        .prints("of 1 function, changed or gone")
        .prints("  lib.rs: edited (from v1)")
        .omits("old.rs");
    assert_eq!(project.json("")["left_out"][0]["name"], "edited");

    assert_eq!(
        entries(&project, "--revision v1"),
        "2,kept 1,edited 3,moved"
    );
    project
        .report("--revision v1")
        .prints("  lib.rs: edited (from v2)")
        .omits("new.rs");
    project.report("--revision v3").fails("no commit `v3`");
}

#[test]
fn a_function_may_move_to_another_crate() {
    let project = Project::new();
    release(
        &project,
        "app",
        "v1",
        &[("app.rs", &format!("{KEPT}{MOVED}"), &[5])],
    );
    release(&project, "app", "v2", &[("app.rs", KEPT, &[])]);
    release(&project, "util", "v2", &[("util.rs", MOVED, &[])]);
    assert_eq!(entries(&project, ""), "0,kept 1,moved");
}

#[test]
fn a_twin_that_was_always_there_is_not_credited() {
    let project = Project::new();
    release(
        &project,
        "app",
        "v1",
        &[("a.rs", EDITED_1, &[2]), ("b.rs", EDITED_1, &[])],
    );
    release(
        &project,
        "app",
        "v2",
        &[("a.rs", EDITED_2, &[]), ("b.rs", EDITED_1, &[])],
    );
    assert_eq!(entries(&project, ""), "0,edited 0,edited");

    let project = Project::new();
    for (commit, text, ran) in [("v1", EDITED_1, &[2][..]), ("v2", EDITED_2, &[])] {
        release(&project, "app", commit, &[("a.rs", text, ran)]);
        release(&project, "util", commit, &[("b.rs", EDITED_1, &[])]);
    }
    assert_eq!(entries(&project, ""), "0,edited 0,edited");
}

#[test]
fn a_source_that_matches_no_version_is_stale() {
    let project = Project::new();
    release(&project, "app", "v1", &[("lib.rs", EDITED_1, &[2])]);
    release(&project, "app", "v2", &[("lib.rs", EDITED_2, &[2])]);
    project.write("lib.rs", KEPT);
    project
        .report("--fail-under-lines 0")
        .prints("lib.rs (stale)")
        .fails("lib.rs is stale");
}
