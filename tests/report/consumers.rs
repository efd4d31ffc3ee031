//! Real programs read the exports, and arrive at our figures. `.ci/checks/consumers.sh` runs these.

use crate::formats::hostile;
use crate::patch::edited;
use crate::project::{Outcome, Project};

fn run(project: &Project, line: &str) -> Outcome {
    let mut words = line.split_whitespace();
    Outcome::of(project.command(words.next().unwrap()).args(words)).passes()
}

/// Two copies of the cart, one under hostile names, with a patch of one hit and two missed lines.
fn exported() -> Project {
    let project = edited("src/lib.rs", &["discount", "done", "undo"]);
    hostile(&project);
    project
        .report("--lcov --cobertura --markdown --output-dir ../out")
        .passes();
    project
}

#[test]
#[ignore = "needs genhtml"]
fn genhtml() {
    let outcome = run(
        &exported(),
        "genhtml --branch-coverage --output-directory ../genhtml ../out/lcov.info",
    );
    outcome
        .prints("(6 of 12 lines)")
        .prints("(2 of 4 functions)")
        .prints("(4 of 8 branches)")
        .omits("WARNING");
}

#[test]
#[ignore = "needs diff-cover"]
fn diff_cover() {
    let project = exported();
    project.git("diff base --output=../change.diff");
    project
        .report("--diff-file ../change.diff")
        .prints("33.33%, 1 of 3 changed lines");
    for export in ["lcov.info", "cobertura.xml"] {
        let outcome = run(
            &project,
            &format!("diff-cover ../out/{export} --compare-branch base"),
        );
        outcome
            .prints("src/lib.rs (33.3%): Missing lines 3,11")
            .prints("Total:   3 lines");
    }
}

#[test]
#[ignore = "needs pycobertura"]
fn pycobertura() {
    let project = exported();
    let shown = run(
        &project,
        "pycobertura show --format json --source . ../out/cobertura.xml",
    );
    let shown: serde_json::Value = serde_json::from_str(&shown.stdout).unwrap();
    assert_eq!(shown["total"]["Stmts"], 12, "{shown}");
    for file in shown["files"].as_array().unwrap() {
        // It marks with `~` the lines that ran, but did not take every branch.
        assert_eq!(file["Missing"], "~2, 3, ~5, 11-12");
    }
    run(
        &project,
        "pycobertura show --format html --source . ../out/cobertura.xml",
    )
    .prints("discount()");
}

#[test]
#[ignore = "needs actionlint"]
fn actionlint() {
    let project = Project::new();
    let recipes = include_str!("../../docs/ci.md").split("```yaml\n").skip(1);
    let workflows = recipes
        .filter_map(|rest| rest.split("```").next())
        .filter(|yaml| yaml.contains("runs-on:"));
    let mut checked = 0;
    for workflow in workflows {
        project.write("workflow.yml", workflow);
        run(&project, "actionlint workflow.yml");
        checked += 1;
    }
    assert_eq!(checked, 2);
}
