//! `[workspace.metadata.cover]`.

use crate::project::{CART, Project};

fn two_crates() -> Project {
    let project = Project::cart();
    project.measure("gen", "gen/src/deep/tables.rs", CART, &[]);
    project
}

#[test]
fn globs_and_patterns_leave_files_out() {
    let project = two_crates();
    let files = |flags: &str| {
        project
            .report(&format!("--lcov {flags}"))
            .passes()
            .records("SF")
    };
    for pattern in ["^gen/", "/gen/src", "café/gen"] {
        assert_eq!(
            files(&format!("--ignore-filename-regex {pattern}")),
            "src/lib.rs"
        );
    }
    for setting in [
        r#"exclude = ["gen"]"#,
        r#"exclude = ["**/tables.rs"]"#,
        r#"ignore-filename-regex = "tables""#,
    ] {
        project.configure(setting);
        assert_eq!(files(""), "src/lib.rs", "{setting}");
    }
    assert_eq!(
        files("--ignore-filename-regex lib.rs"),
        "gen/src/deep/tables.rs"
    );
    project.configure(r#"exclude = ["gen/*.rs"]"#);
    assert_eq!(files(""), "gen/src/deep/tables.rs src/lib.rs");
}

#[test]
fn kinds_of_code_can_be_left_out() {
    let project = Project::new();
    project.measure(
        "cart",
        "src/lib.rs",
        &CART.replace("discount()", "unreachable!()"),
        &[2, 5, 7],
    );
    project.configure("exclude-unreachable = true\nexclude-try = true");
    let lcov = project.report("--lcov");
    assert_eq!(lcov.records("DA"), "2,1 5,1 7,1 11,0 12,0");
    assert_eq!(lcov.records("BRDA"), "2,0,0,0 2,0,1,1");
    project
        .report("--text")
        .prints("^ excluded (3): `exclude-unreachable` in the config");
}

#[test]
fn floors_hold_crates_and_paths() {
    let project = two_crates();
    project.configure(
        r#"floors = [{ crate = "cart", lines = 50 }, { path = "gen/**", branches = 12.5 }]"#,
    );
    project
        .report("")
        .fails("the floor for gen/**: 0.00% of branches")
        .omits("floor for cart");
    project.report("--no-config-gates").passes();
    project.configure(r#"floors = [{ crate = "crat", lines = 0 }]"#);
    project
        .report("")
        .fails("the floor for crat: it matches no measured code");
}

#[test]
fn flags_override_the_gates_of_the_config() {
    let project = Project::cart();
    project.write(
        "Cargo.toml",
        "\u{feff}[package.metadata.cover]\r\nfail-under-lines = 60\r\nfail-under-patch = 100\r\n",
    );
    project.report("").fails("--fail-under-lines");
    project.report("--fail-under-lines 50").passes();
}

#[test]
fn mistakes_are_named_with_their_fix() {
    let project = Project::cart();
    for (setting, message) in [
        (
            "fail-under-line = 1",
            "unknown key `fail-under-line`; did you mean `fail-under-lines`?",
        ),
        ("cfg_coverage = true", "did you mean `cfg-coverage`?"),
        ("exlude = []", "did you mean `exclude`?"),
        (
            r#"floors = [{ crate = "a", line = 1 }]"#,
            "did you mean `lines`?",
        ),
        ("floors = [{ lines = 1 }]", "either `crate` or `path`"),
        (
            "fail-under-lines = 800",
            "from 0 to 100 in `fail-under-lines`",
        ),
        (r#"mode = "atomic""#, "expected `set` or `count`"),
        (r#"exclude = ["a["]"#, "in `exclude`"),
        ("mcdc = ", "line 2"),
    ] {
        project.configure(setting);
        project.report("").fails(message).warns("Cargo.toml");
    }
}
