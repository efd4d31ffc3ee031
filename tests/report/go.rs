//! Data that Go wrote.

use crate::project::{Outcome, Project};
use std::fs;
use std::path::{Path, PathBuf};

fn golden(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("testdata/go")
        .join(path)
}

/// The module in `service`, with the data of the `count` set.
fn project() -> Project {
    let project = Project::new();
    for (from, to) in [
        ("src", project.root().join("service")),
        ("count/a", project.data()),
        ("count/b", project.data().join("b")),
    ] {
        Outcome::of(project.command("cp").arg("-R").args([golden(from), to])).passes();
    }
    project
}

#[test]
fn sources_are_found_through_go_mod() {
    project()
        .report("--text --fail-under-lines 1")
        .passes()
        .prints("service/shape/shape.go:\n    1|")
        .omits("warning");
}

#[test]
fn the_figures_are_those_of_go() {
    let project = project();
    let blocks = |profile: &str| {
        let mut blocks: Vec<_> = profile
            .lines()
            .filter(|line| !line.contains(" 0 "))
            .map(String::from)
            .collect();
        blocks.sort();
        blocks
    };
    let expected = |name| fs::read_to_string(golden("count/expected").join(name)).unwrap();
    assert_eq!(
        blocks(&project.report("--go-profile").stdout),
        blocks(&expected("textfmt.txt"))
    );
    let percent = project.json("")["data"][0]["totals"]["regions"]["percent"]
        .as_f64()
        .unwrap();
    assert!(
        expected("func.txt")
            .trim_end()
            .ends_with(&format!("\t{percent:.1}%")),
        "{percent}"
    );
    project
        .report("--fail-under-branches 1")
        .fails("Go's data records no branches");
}

#[test]
fn an_edited_source_is_stale() {
    let project = project();
    project.write(
        "service/shape/shape.go",
        format!("// new\n{}", project.read("service/shape/shape.go")),
    );
    project.report("").prints("service/shape/shape.go (stale)");
}

#[test]
fn two_versions_are_not_blended() {
    let project = project();
    let mut data = covdata::Data::read(&[project.data()], &Default::default()).unwrap();
    let mut edited = data.packages.swap_remove(0).package;
    edited.functions[0].units[0].span.end.line += 1;
    let (name, content) = covdata::meta_file(data.mode, &[&edited.encode()]);
    fs::write(project.data().join(name), content).unwrap();
    project.report("").fails("several versions of");
}
