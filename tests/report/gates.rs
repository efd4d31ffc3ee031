//! Gates say which, by how much and where, and never pass for lack of data.

use crate::fixture::{Crate, save_suite};
use crate::project::{CART, CART_RAN, Outcome, Project};
use std::fs;

const ANY_GATE: &str = "--fail-under-lines 0";

#[test]
fn a_failure_says_which_gate_by_how_much_and_where() {
    let project = Project::cart();
    project
        .report("--fail-under-lines 80 --fail-uncovered-functions 0 --lcov --output-path lcov.info")
        .fails("--fail-under-lines: 50.00% of lines are covered (3/6), 30.00 points under 80%; cover 2 more\n  src/lib.rs: 3 missed\n")
        .warns("--fail-uncovered-functions: 1 function uncovered, 1 more than the 0 allowed");
    assert!(project.read("lcov.info").contains("LF:6"));
}

#[test]
fn each_file_can_be_held_to_a_limit() {
    let project = Project::cart();
    project.measure("cart", "src/low.rs", CART, &[2]);
    let outcome = project
        .report("--fail-under-file-lines 50")
        .fails("under 50% in 1 file\n  src/low.rs: 16.67%");
    assert!(!outcome.stderr.contains("lib.rs"));
    project.report("--fail-under-file-lines 16").passes();
}

#[test]
fn no_gate_passes_without_a_run() {
    let project = Project::new();
    fs::create_dir(project.data()).unwrap();
    project.report(ANY_GATE).fails("no coverage data");
    project.write("src/lib.rs", CART);
    Crate::new("cart")
        .file("src/lib.rs", CART, &[])
        .save_build(&project.data());
    project.report("").passes().warns("no run");
    project.report(ANY_GATE).fails("no run");
}

#[test]
fn no_gate_passes_on_a_filter_that_matches_nothing() {
    let project = Project::cart();
    project
        .report("--fail-uncovered-lines 0 --ignore-filename-regex .")
        .fails("the filters leave none");
    project
        .report("--fail-uncovered-lines 100 --where env=prod")
        .exits(1);
}

#[test]
fn no_gate_passes_on_a_failed_suite() {
    let project = Project::cart();
    save_suite(&project.data(), &["cart"], false);
    project.report("").passes().warns("tests failed");
    project
        .report(ANY_GATE)
        .fails("tests failed or did not finish");
    project
        .report(&format!("{ANY_GATE} --ignore-run-fail"))
        .passes();
}

#[test]
fn no_gate_passes_on_a_damaged_file() {
    let project = Project::cart();
    let hash = Crate::new("cart")
        .file("src/lib.rs", CART, CART_RAN)
        .save_build(&project.data());
    fs::write(
        project.data().join(format!("covcounters.{hash}.999999.2")),
        "\0cwm",
    )
    .unwrap();
    project.report("").fails(".999999.2");
    project
        .report("--failure-mode all")
        .passes()
        .warns(".999999.2");
    project
        .report(&format!("{ANY_GATE} --failure-mode all"))
        .fails("damaged files were skipped");
}

#[test]
fn shards_unite_and_a_copy_of_one_is_not_another() {
    let project = Project::new();
    project.write("src/lib.rs", CART);
    let shard = |name, ran| {
        let dir = project.data().join(name);
        Crate::new("cart").file("src/lib.rs", CART, ran).save(&dir);
        save_suite(&dir, &["cart"], true);
    };
    shard("1", CART_RAN);
    Outcome::of(
        project
            .command("cp")
            .args(["-R", "../data/1", "../data/copy"]),
    )
    .passes();
    project
        .report("--expect-shards 2")
        .fails("holds 1 of 2 shards");
    shard("2", &[11, 12]);
    let lcov = project.report("--expect-shards 2 --lcov").passes();
    assert_eq!(lcov.records("DA"), "2,2 3,0 5,2 7,2 11,1 12,1");
}
