//! `--baseline` and `--fail-on-decrease`.

use crate::fixture::{Crate, save_suite};
use crate::project::{CART, CART_RAN, Project};
use serde_json::json;
use std::fs;

/// The baseline ran both functions. Since then the code has moved down, gained a function, and
/// lost the test of `refund`.
fn project() -> Project {
    let project = Project::new();
    Crate::new("cart")
        .file("src/lib.rs", CART, &[2, 5, 7, 11, 12])
        .save(&project.beside("base"));
    project.measure(
        "cart",
        "src/lib.rs",
        &format!("fn fresh() {{\n    x();\n}}\n{CART}"),
        &[5, 6, 8, 10],
    );
    project
}

#[test]
fn gains_and_losses_in_unchanged_code_are_listed_at_their_new_lines() {
    let project = project();
    project
        .report("--baseline ../base")
        .passes()
        .prints("lines 83.33% to 57.14% (-26.19)")
        .prints("1 line gained and 2 lost in unchanged functions")
        .prints("  lost: src/lib.rs: 14-15\n  missed in new or changed code: src/lib.rs: 2\n  gained: src/lib.rs: 6\n");
    project
        .report("--baseline ../base --markdown")
        .prints("| `src/lib.rs` | 14-15 | 2 | 6 |");
    assert_eq!(
        project.json("--baseline ../base")["baseline"]["files"][0]["lost"],
        json!([14, 15])
    );
}

#[test]
fn a_renamed_file_loses_nothing() {
    let project = Project::cart();
    Crate::new("cart")
        .file("src/old.rs", CART, CART_RAN)
        .save(&project.beside("base"));
    project
        .report("--baseline ../base --fail-on-decrease")
        .passes()
        .prints("Against the baseline: no change\n")
        .omits("missed in");
}

#[test]
fn a_decrease_fails_beyond_its_tolerance() {
    let project = project();
    let gate = |tolerance| {
        project.report(&format!(
            "--baseline ../base --fail-on-decrease {tolerance}"
        ))
    };
    gate("")
        .fails("fell by 26.19 points, from 83.33% to 57.14%")
        .warns("src/lib.rs: 2 lines lost, 1 missed");
    gate("26").exits(1);
    gate("26.2").passes();
}

#[test]
fn no_gate_passes_on_an_absent_empty_or_failed_baseline() {
    let project = Project::cart();
    let gate = || project.report("--baseline ../base --fail-on-decrease");
    gate().fails("cannot read the baseline");
    fs::create_dir(project.beside("base")).unwrap();
    gate().fails("the baseline ../base: it holds no run");
    Crate::new("cart")
        .file("src/lib.rs", CART, &[2])
        .save(&project.beside("base"));
    gate().passes();
    save_suite(&project.beside("base"), &["cart"], false);
    gate().fails("the baseline ../base: tests failed");
}
