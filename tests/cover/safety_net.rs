//! Code that cannot be probed costs only itself, and the report says so.

use crate::project::Project;

/// The splice around a leaf merges the paths of a `&&` that a macro hides from it.
const UNPROBEABLE: &str = "\
macro_rules! set { ($x:ident) => { std::env::args().count() > 0 && { $x = 1; true } }; }
pub fn breaks() -> u8 {
    let x: u8;
    if set!(x) && x > 0 {
        return x;
    }
    0
}
pub fn neighbour() -> u8 {
    2
}
#[test]
fn runs() {
    assert_eq!(breaks() + neighbour(), 3);
}
";

#[test]
fn a_function_that_probes_break_is_left_out_and_named() {
    let project = Project::with(&[("src/lib.rs", UNPROBEABLE)]);
    // The second run compiles nothing, and must still say it.
    for _ in 0..2 {
        let run = project.cover("--show-not-measured").expect(0);
        assert!(run.stderr.contains("src/lib.rs: breaks"), "{}", run.stderr);
        assert!(
            run.stdout.contains("it does not compile with probes"),
            "{}",
            run.stdout
        );
    }
    let lcov = project.lcov("report");
    assert_eq!(
        [5, 10].map(|line| lcov.count("src/lib.rs", line)),
        [None, Some(1)]
    );
    assert!(
        project
            .cover("--strict")
            .expect(101)
            .stderr
            .contains("compiles, but not with probes")
    );
}

/// The same hidden `&&`, in a macro that only another crate expands.
const EXPORTED: &str = "\
#[macro_export]
macro_rules! breaks {
    ($condition:ident) => {{
        let x: u8;
        if $condition!(x) && x > 0 { x } else { 0 }
    }};
}
#[macro_export]
macro_rules! neighbour {
    ($value:expr) => {{
        let x: u8 = $value;
        x
    }};
}
";

#[test]
fn an_exported_macro_that_breaks_another_crate_is_left_out_and_named() {
    let user = |value: &str| {
        let set = UNPROBEABLE.lines().next().unwrap();
        format!(
            "{set}\n#[test] fn runs() {{ assert_eq!(app::breaks!(set) + app::neighbour!({value}), 3); }}"
        )
    };
    let project = Project::with(&[("src/lib.rs", EXPORTED), ("tests/user.rs", &user("2"))]);
    for compiled in [&["app", "app"][..], &[]] {
        let run = project.cover("").expect(0);
        assert!(run.stderr.contains("src/lib.rs: breaks!"), "{}", run.stderr);
        assert_eq!(run.compiled(), compiled);
    }
    // A mistake of the user's own in a macro does not cost it its probes.
    project.write("tests/user.rs", user("\"two\""));
    project.cover("").expect(101);
    project.write("tests/user.rs", user("2"));
    let lcov = project.lcov("");
    assert_eq!(
        [5, 11].map(|line| lcov.count("src/lib.rs", line)),
        [None, Some(1)]
    );
    project.cover("--strict").expect(101);
}

#[test]
fn a_compiler_without_our_unstable_items_loses_only_const_functions() {
    let library = "pub const fn constant() -> u8 {\n    1\n}\npub fn plain() -> u8 {\n    constant()\n}\n#[test]\nfn runs() {\n    plain();\n    plain();\n}\n";
    let project = Project::with(&[("src/lib.rs", library)]);
    project.write_script("rustc.sh", "#!/bin/sh\nunset RUSTC_BOOTSTRAP\n[ \"$1\" = -vV ] && echo other: build\nexec rustc \"$@\"\n");
    let mut command = project.cover_command("--strict --mode count --show-not-measured");
    let stdout = crate::project::finish(command.env("RUSTC", project.root.join("rustc.sh")))
        .expect(0)
        .stdout;
    assert!(
        stdout.contains("allows no probes in a `const fn`"),
        "{stdout}"
    );
    assert_eq!(project.lcov("report").lines["src/lib.rs"], [(5, 2)].into());
}

#[test]
fn a_root_that_a_macro_includes_as_data_keeps_its_text() {
    let library = "\
macro_rules! text { ($name:literal) => { include_bytes!($name) }; }
pub fn own() -> &'static [u8] {
    text!(\"lib.rs\")
}
#[test]
fn runs() {
    assert_eq!(own(), std::fs::read(file!()).unwrap());
}
";
    let project = Project::with(&[("src/lib.rs", library)]);
    let stdout = project.cover("--strict").expect(0).stdout;
    assert!(
        stdout.contains("includes the text of the crate's root"),
        "{stdout}"
    );
}

#[test]
fn code_in_a_macro_that_a_macro_defines_is_listed() {
    let project = Project::copy_of("hazards/macro_dialects");
    let stdout = project.cover("--show-not-measured").expect(0).stdout;
    assert!(
        stdout.contains("a macro that another macro defines"),
        "{stdout}"
    );
}

#[test]
fn what_macros_quote_and_what_cfg_removes_is_listed_with_its_reason() {
    let project = Project::copy_of("hazards/macro_wrappers");
    let stdout = project
        .cover("--show-not-measured --show-not-compiled")
        .expect(0)
        .stdout;
    for reason in [
        "`quote_and_run!` quotes its text",
        "`cfg_off!` leaves it out",
        "`never_used!` is never used",
    ] {
        assert!(stdout.contains(reason), "{reason}: {stdout}");
    }
}
