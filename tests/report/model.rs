//! How builds are united, and what is left out.

use crate::fixture::{Crate, save_suite};
use crate::project::{CART, CART_RAN, Project};
use covdata::Mode;

pub const GATED: &str = r#"fn run() {
    start();
    #[cfg(feature = "extra")]
    extra(
        1,
    );
    #[cfg(windows)]
    windows();
    opaque!(x);
    stop();
}
"#;

fn with_extra(ran: &[u32]) -> Crate {
    let mut build = Crate::new("app");
    build.extra = true;
    build.file("src/lib.rs", GATED, ran)
}

#[test]
fn builds_of_a_file_are_united_and_their_counts_summed() {
    let project = Project::new();
    project.measure("app", "src/lib.rs", GATED, &[2, 10]);
    with_extra(&[2, 2, 4]).save(&project.data());
    let lcov = project.report("--lcov").passes();
    assert_eq!(lcov.records("SF"), "src/lib.rs");
    assert_eq!(lcov.records("DA"), "2,3 4,1 10,1");
    assert_eq!(lcov.records("FNDA"), "3,run");
}

#[test]
fn flags_of_several_builds_do_not_add_up_to_counts() {
    let project = Project::new();
    project.write("src/lib.rs", GATED);
    for mut build in [
        Crate::new("app").file("src/lib.rs", GATED, &[2]),
        with_extra(&[2]),
    ] {
        build.mode = Mode::Set;
        build.save(&project.data());
    }
    assert_eq!(project.report("--lcov").records("DA"), "2,1 4,0 10,0");
}

#[test]
fn a_skip_holds_only_where_no_build_measured_the_code() {
    let project = Project::new();
    project.measure("app", "src/lib.rs", GATED, &[2]);
    let uncompiled = r#"src/lib.rs:4-6: cfg(feature = "extra")"#;
    project.report("").omits("cfg(");
    project
        .report("--show-not-compiled")
        .prints(uncompiled)
        .prints("src/lib.rs:8: cfg(windows)");
    with_extra(&[2]).save(&project.data());
    project
        .report("--show-not-compiled")
        .omits(uncompiled)
        .prints("src/lib.rs:8: cfg(windows)");
}

#[test]
fn code_that_is_not_measured_is_named_with_every_format() {
    let project = Project::new();
    project.measure("app", "src/lib.rs", GATED, &[2]);
    project.report("").prints(
        "Not measured, and in no total: 1 line in 1 place\n  src/lib.rs:9: an unknown macro",
    );
    for format in ["--text", "--markdown", "--github", "--json"] {
        project.report(format).passes().prints("an unknown macro");
    }
    for format in ["--lcov", "--cobertura", "--codecov", "--go-profile"] {
        project
            .report(format)
            .passes()
            .warns("src/lib.rs:9: an unknown macro");
    }
    assert_eq!(
        project.json("")["data"][0]["totals"]["not_measured_lines"],
        1
    );
}

#[test]
fn a_crate_that_no_test_links_is_in_the_total() {
    let project = Project::cart();
    project.write("idle/lib.rs", CART);
    Crate::new("idle")
        .file("idle/lib.rs", CART, &[])
        .save_build(&project.data());
    assert_eq!(
        project.report("").row("TOTAL"),
        "12 9 25.00% 4 3 25.00% 12 9 25.00% 8 6 25.00%"
    );
}

#[test]
fn only_the_packages_that_suites_name_are_reported() {
    let project = Project::cart();
    project.measure("dep", "dep/lib.rs", CART, CART_RAN);
    save_suite(&project.data(), &["cart"], true);
    assert_eq!(project.report("--lcov").records("SF"), "src/lib.rs");
    save_suite(&project.data(), &["dep"], true);
    assert_eq!(
        project.report("--lcov").records("SF"),
        "dep/lib.rs src/lib.rs"
    );
}
