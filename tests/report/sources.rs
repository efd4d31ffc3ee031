//! Finding sources, and what happens when they are not those that were measured.

use crate::fixture::Crate;
use crate::project::{CART, CART_RAN, Project};
use std::fs;

#[test]
fn a_changed_source_is_marked_stale_and_never_annotated() {
    let project = Project::cart();
    project.report("--lcov --output-path lcov.info").passes();
    let earlier = project.read("lcov.info");
    project.write("src/lib.rs", format!("// new\n{CART}"));
    project
        .report("")
        .passes()
        .prints("src/lib.rs (stale)")
        .warns("is stale");
    project
        .report("--text")
        .passes()
        .prints("is stale")
        .omits("discount");
    project.report("--markdown").prints("is stale");
    assert_eq!(project.json("")["data"][0]["files"][0]["source"], "stale");
    project
        .report("--fail-under-lines 0")
        .fails("src/lib.rs is stale");
    project
        .report("--lcov --output-path lcov.info")
        .fails("--revision");
    assert_eq!(project.read("lcov.info"), earlier);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let project = Project::cart();
    let clean = project.report("--text").stdout;
    project.write(
        "src/lib.rs",
        format!("\u{feff}{}", CART.replace('\n', "\r\n")),
    );
    assert_eq!(
        project
            .report("--text --fail-under-lines 50")
            .passes()
            .stdout,
        clean
    );
}

#[test]
fn a_stray_carriage_return_is_not_a_change() {
    let project = Project::new();
    project.measure("cart", "src/lib.rs", &format!("{CART}\r\r\n"), CART_RAN);
    project.report("--fail-under-lines 50").passes();
}

#[test]
fn exports_need_no_sources_but_gates_do() {
    let project = Project::cart();
    let with_sources = project.report("--lcov").stdout;
    fs::remove_dir_all(project.root().join("src")).unwrap();
    assert_eq!(
        project
            .report("--lcov")
            .passes()
            .warns("src/lib.rs cannot be read")
            .stdout,
        with_sources
    );
    project
        .report("--fail-under-lines 0")
        .fails("stale or missing");
}

#[test]
fn paths_start_at_the_repository_from_either_root() {
    let project = Project::new();
    project.write("rust/src/lib.rs", CART);
    project.write(
        "rust/Cargo.toml",
        "[workspace.metadata.cover]\nfail-under-lines = 51",
    );
    let mut build = Crate::new("cart").file("src/lib.rs", CART, CART_RAN);
    build.info().workspace = "rust".into();
    build.save(&project.data());
    for root in [".", "rust"] {
        let outcome = project.report(&format!("--text --source-root {root}"));
        outcome
            .prints("rust/src/lib.rs:\n")
            .prints("discount")
            .fails("under 51%");
    }
}

#[test]
fn no_path_in_the_data_leads_outside_the_source_root() {
    let project = Project::new();
    let secret = project.beside("secret.rs");
    fs::write(&secret, CART).unwrap();
    let mut paths = vec![
        "../secret.rs",
        "src/../../secret.rs",
        secret.to_str().unwrap(),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, project.root().join("link.rs")).unwrap();
        paths.push("link.rs");
    }
    for path in paths {
        Crate::new("cart")
            .file(path, CART, CART_RAN)
            .save(&project.data());
    }
    let mut climbing = Crate::new("up").file("secret.rs", CART, CART_RAN);
    climbing.info().workspace = "..".into();
    climbing.save(&project.data());
    project
        .report("--text --gaps")
        .passes()
        .prints("outside the source root")
        .omits("discount");
    project.commit("v1");
    project
        .report("--text --revision v1")
        .passes()
        .omits("discount");
}
