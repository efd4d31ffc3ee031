//! What the commands run, keep and print.

use crate::marks::Lcov;
use crate::project::{Project, finish, manifest};
use std::process::Stdio;

pub const LIBRARY: &str = "\
/// ```
/// app::documented();
/// ```
pub fn documented() {
    println!(\"line 5\");
}
pub fn sign(n: i32) -> i32 {
    if n < 0 {
        return -1;
    }
    1
}
#[cfg(feature = \"extra\")]
pub fn extra() -> u8 {
    15
}
#[test]
fn negative() {
    assert_eq!(sign(-1), -1);
}
#[test]
fn positive() {
    assert_eq!(sign(1), std::env::var(\"EXPECT\").map_or(1, |_| 2));
}
";
const MAIN: &str =
    "fn main() {\n    std::process::exit(app::sign(std::env::args().count() as i32 - 2) + 1);\n}\n";

/// `app` depends on the member `part`.
pub fn workspace() -> Project {
    let root = manifest(
        "app",
        "[features]\nextra = []\n[dependencies]\npart = { path = \"part\" }\n[workspace]",
    );
    Project::with(&[
        ("Cargo.toml", &root),
        ("src/lib.rs", LIBRARY),
        ("src/main.rs", MAIN),
        ("part/Cargo.toml", &manifest("part", "")),
        ("part/src/lib.rs", "pub fn id() -> u8 {\n    2\n}\n"),
    ])
}

fn counts<const N: usize>(lcov: &Lcov, lines: [usize; N]) -> [Option<u64>; N] {
    lines.map(|line| lcov.count("src/lib.rs", line))
}

#[test]
fn the_default_is_the_tests_and_then_a_table() {
    let project = workspace();
    let stdout = project.cover("--show-missing-lines").expect(0).stdout;
    assert!(
        stdout.contains("test negative ... ok") && stdout.contains("documented (line 1) ... ok"),
        "{stdout}"
    );
    let total = stdout
        .lines()
        .find(|line| line.starts_with("TOTAL"))
        .unwrap();
    assert!(
        total.contains("80.00%") && total.contains("66.67%") && total.contains("100.00%"),
        "{total}"
    );
    assert!(stdout.contains("src/main.rs: 2"), "{stdout}");
}

#[test]
fn cargos_arguments_choose_what_runs_and_what_is_reported() {
    let project = workspace();
    let lines = [5, 9, 11, 15];
    assert_eq!(
        counts(&project.lcov(""), lines),
        [Some(1), Some(1), Some(1), None]
    );
    assert_eq!(
        counts(&project.lcov("test negative --features extra"), lines),
        [Some(0), Some(1), Some(0), Some(0)]
    );
    assert_eq!(
        counts(&project.lcov("--doc"), lines),
        [Some(1), Some(0), Some(0), None]
    );
    let skipping = project
        .cover("--lcov --release --lib -- --skip negative")
        .expect(0);
    assert_eq!(
        counts(&Lcov::parse(&skipping.stdout), lines),
        [Some(0), Some(0), Some(1), None]
    );

    assert_eq!(project.lcov("").files(), ["src/lib.rs", "src/main.rs"]);
    assert_eq!(project.lcov("-p part").files(), ["part/src/lib.rs"]);
    assert_eq!(
        project.lcov("--workspace").files(),
        ["part/src/lib.rs", "src/lib.rs", "src/main.rs"]
    );
    assert_eq!(project.lcov("report -p part").files(), ["part/src/lib.rs"]);
    assert_eq!(
        project
            .lcov("--workspace --exclude-from-test part --exclude-from-report app")
            .files(),
        ["part/src/lib.rs"]
    );
    let in_member = finish(
        project
            .cover_command("--lcov")
            .current_dir(project.root.join("part/src")),
    );
    let mut elsewhere = project.cover_command("--lcov --manifest-path");
    let elsewhere = finish(
        elsewhere
            .arg(project.root.join("part/Cargo.toml"))
            .current_dir("/"),
    );
    for run in [in_member, elsewhere] {
        assert_eq!(
            Lcov::parse(&run.expect(0).stdout).files(),
            ["part/src/lib.rs"]
        );
    }
}

#[test]
fn a_run_starts_afresh_unless_it_does_not_report() {
    let project = workspace();
    project.cover("--mode count --no-report negative").expect(0);
    project.cover("--mode count --no-report").expect(0);
    project.cover("run --mode count --no-report -- 1").expect(2);
    assert_eq!(counts(&project.lcov("report"), [8, 9]), [Some(4), Some(2)]);
    assert_eq!(
        counts(&project.lcov("run --mode count"), [8, 9]),
        [Some(1), Some(1)]
    );
    project
        .cover("report --lcov --output-path out/lcov.info")
        .expect(0);
    assert_eq!(
        Lcov::parse(&project.read("out/lcov.info")).count("src/main.rs", 2),
        Some(1)
    );

    project.cover("clean").expect(0);
    assert!(!project.root.join("target/cover").exists());
    assert!(
        project
            .cover("report")
            .expect(1)
            .stderr
            .contains("run `cargo cover` first")
    );
}

#[test]
fn failed_tests_give_cargos_status_and_keep_their_data() {
    let project = workspace();
    finish(project.cover_command("").env("EXPECT", "2")).expect(101);
    assert_eq!(counts(&project.lcov("report"), [9, 11]), [Some(1), Some(1)]);
    project.cover("report --fail-under-lines 1").expect(1);
    finish(
        project
            .cover_command("--ignore-run-fail --fail-under-lines 1")
            .env("EXPECT", "2"),
    )
    .expect(0);
}

#[test]
fn a_compile_error_is_shown_against_the_users_text_and_loses_nothing() {
    let project = workspace();
    let before = project.lcov("");
    project.write(
        "src/lib.rs",
        LIBRARY.replace("if n < 0 {", "if n < 0 && n == \"text\" {"),
    );
    let stderr = project.cover("").expect(101).stderr;
    assert!(
        stderr.contains("--> src/lib.rs:8:22") && stderr.contains("if n < 0 && n == \"text\" {"),
        "{stderr}"
    );
    assert!(!stderr.contains("__cover"), "{stderr}");
    project.write("src/lib.rs", LIBRARY);
    assert_eq!(project.lcov("report"), before);
}

#[test]
fn a_second_run_waits_for_the_first() {
    let project = workspace();
    let runs = [(); 2].map(|()| {
        project
            .cover_command("--mode count --lcov")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    });
    let outputs = runs.map(|run| run.wait_with_output().unwrap());
    for output in &outputs {
        assert_eq!(
            counts(&Lcov::parse(&String::from_utf8_lossy(&output.stdout)), [8]),
            [Some(2)]
        );
    }
    assert!(
        outputs
            .iter()
            .any(|output| String::from_utf8_lossy(&output.stderr).contains("waiting for another"))
    );
}

#[test]
fn bash_completes_our_flags_after_cargo_and_leaves_it_the_rest() {
    let project = Project::with(&[]);
    let script = project.cover("completions bash").expect(0).stdout;
    let complete = |line: &str| {
        let ask = format!(
            "COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _cargo_with_cover cargo \"${{COMP_WORDS[@]: -1}}\" ''"
        );
        let cargos = "_cargo() { COMPREPLY=(theirs); }";
        project.write(
            "ask",
            format!("{cargos}\n{script}\n{ask}; printf %s \"${{COMPREPLY[*]}}\""),
        );
        crate::project::finish(&mut project.command("bash", "ask"))
            .expect(0)
            .stdout
    };
    assert_eq!(complete("cargo cover rep"), "report");
    assert_eq!(complete("cargo cover show-env --fi"), "--fish");
    assert_eq!(complete("cargo bui"), "theirs");
}

#[test]
fn a_flag_that_cargo_refuses_too_is_wrong_usage() {
    let stderr = workspace().cover("--lcvo").expect(2).stderr;
    assert!(
        stderr.contains("--lcvo") && stderr.contains("cargo cover --help"),
        "{stderr}"
    );
}

#[test]
fn wrong_usage_is_status_2_with_advice() {
    let project = workspace();
    for (arguments, advice) in [
        ("--mode often", "count"),
        ("--include-ffi", "lcov -a"),
        ("report --htlm", "--html"),
        ("clean now", "now"),
    ] {
        let stderr = project.cover(arguments).expect(2).stderr;
        assert!(stderr.contains(advice), "{stderr}");
    }
    assert!(!project.root.join("target").exists());
    project
        .cover("--branch --doctests --continuous-mode --no-run")
        .expect(0);
}

#[test]
fn show_env_measures_plain_cargo_commands() {
    let project = workspace();
    let tool = env!("CARGO_BIN_EXE_cargo-cover");
    let script = format!(
        "eval \"$('{tool}' show-env --sh)\" && '{tool}' clean --workspace && cargo test negative >&2 && '{tool}' report --lcov"
    );
    let lcov = Lcov::parse(
        &finish(project.command("sh", "-c").arg(script))
            .expect(0)
            .stdout,
    );
    assert_eq!(counts(&lcov, [9, 11]), [Some(1), Some(0)]);
    assert!(!project.root.join("target/debug").exists());
}

#[test]
fn columns_of_statements_that_begin_their_line_hold() {
    let library = "\
#[track_caller]
fn column() -> Option<()> { println!(\"{}\", std::panic::Location::caller()); Some(()) }
fn run(n: u8) -> Option<()> {
    column();
    column()?;
    if n > 0 {
        // A comment.
        column()
            .and(column())?;
    }
    let closure = ||
        column();
    match n {
        _ =>
            closure(),
    }
}
fn main() { run(1); }
";
    let project = Project::with(&[("src/main.rs", library)]);
    let plain = project.cargo("run").expect(0).stdout;
    assert_eq!(plain.lines().count(), 5);
    assert_eq!(
        project.cover("run --strict --no-report").expect(0).stdout,
        plain
    );
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_and_its_archives() {
    let project = workspace();
    assert_eq!(
        counts(&project.lcov("nextest -E test(negative)"), [5, 9, 11]),
        [Some(0), Some(1), Some(0)]
    );
    project.cover("nextest --lcvo").expect(2);
    assert_eq!(counts(&project.lcov("report"), [9, 11]), [Some(1), Some(0)]);
    project
        .cover("nextest-archive --archive-file tests.tar.zst")
        .expect(0);
    project.cover("clean").expect(0);
    assert_eq!(
        counts(
            &project.lcov("nextest --archive-file tests.tar.zst positive"),
            [9, 11]
        ),
        [Some(0), Some(1)]
    );
}
