//! `--per-test`: who is credited, and that the tests behave as they do without it.

use crate::project::{Project, finish, manifest};
use regex::Regex;

const LIBRARY: &str = r#"/// ```
/// app::in_doc();
/// ```
/// ```should_panic
/// app::in_other_doc();
/// ```
/// ```no_run
/// app::in_doc();
/// ```
pub fn in_doc() {}
pub fn in_other_doc() { panic!() }
pub fn in_thread() {}
pub fn in_child() {}
pub fn in_custom() {}
pub fn in_all() {}
#[test] fn thread() { in_all(); std::thread::spawn(in_thread).join().unwrap() }
#[test] #[should_panic(expected = "yes")] fn panics() { in_all(); panic!("yes") }
#[test] #[ignore = "slow"] fn ignored() { println!("printed") }
#[test] fn fails_on_request() { println!("said"); assert!(std::env::var("FAIL").is_err()) }
"#;

const CHILDREN: &str = r#"use std::process::Command;
#[test] fn child() { assert!(Command::new(env!("CARGO_BIN_EXE_app")).status().unwrap().success()) }
#[test] fn cleared() { assert!(Command::new(env!("CARGO_BIN_EXE_app")).env_clear().status().unwrap().success()) }
"#;

const CUSTOM: &str = r#"fn main() { if !std::env::args().any(|it| it == "--list") { app::in_custom(); println!("custom") } }"#;

fn project(edition: &str) -> Project {
    let manifest = manifest(
        "app",
        "[[test]]\nname = \"custom\"\nharness = false\n[workspace]",
    )
    .replace("2021", edition);
    Project::with(&[
        ("Cargo.toml", &manifest),
        ("src/lib.rs", LIBRARY),
        ("src/main.rs", "fn main() { app::in_child() }"),
        ("tests/children.rs", CHILDREN),
        ("tests/custom.rs", CUSTOM),
    ])
}

fn tests_for(project: &Project, line: u32) -> String {
    project
        .cover(&format!("report --tests-for src/lib.rs:{line}"))
        .expect(0)
        .stdout
        .replace('\t', " ")
}

fn lcov(project: &Project, arguments: &str) -> String {
    project
        .cover(&format!("{arguments} --lcov"))
        .expect(0)
        .stdout
}

fn assert_binaries_are_credited(project: &Project) {
    assert_eq!(tests_for(project, 12), "app app unit thread\n");
    let cleared = if cfg!(target_os = "linux") {
        "app app::children integration cleared\n"
    } else {
        ""
    };
    assert_eq!(
        tests_for(project, 13),
        format!("app app::children integration child\n{cleared}")
    );
    assert_eq!(
        tests_for(project, 15),
        "app app unit panics\napp app unit thread\n"
    );
}

#[test]
fn credits_threads_children_doctests_and_custom_harnesses() {
    for edition in ["2021", "2024"] {
        let project = project(edition);
        assert_eq!(lcov(&project, "--per-test"), lcov(&project, ""));
        project.cover("--per-test -q").expect(0);
        assert_binaries_are_credited(&project);
        assert_eq!(
            tests_for(&project, 10),
            "app app doc src/lib.rs - in_doc (line 1)\n"
        );
        assert_eq!(
            tests_for(&project, 11),
            "app app doc src/lib.rs - in_doc (line 4)\n"
        );
        assert_eq!(
            tests_for(&project, 14),
            "app app::custom integration (all)\n"
        );
    }
}

#[test]
fn output_and_status_are_those_of_a_plain_run() {
    let (project, varying) = (project("2021"), Regex::new(r"\d+\.\d+s|\(\d+\)").unwrap());
    let cases = [
        ("--no-fail-fast --", true),
        ("--", true),
        ("--lib -- --ignored --show-output", false),
        (
            "--lib -- --include-ignored --skip thread --nocapture",
            false,
        ),
        ("--lib -- --exact panics thr", false),
        ("--lib -- --no-such-flag", false),
        ("--lib -- --list", false),
    ];
    for (arguments, fails) in cases {
        let [plain, per_test] = ["", "--per-test"].map(|flag| {
            let mut command =
                project.cover_command(&format!("--no-report {flag} {arguments} --test-threads=1"));
            let run = finish(command.envs(fails.then_some(("FAIL", "1"))));
            (run.code, varying.replace_all(&run.stdout, "").into_owned())
        });
        assert_eq!(per_test, plain, "{arguments}");
    }
    assert!(
        project
            .cover("--per-test -- --logfile log")
            .expect(2)
            .stderr
            .contains("--logfile")
    );
}

#[test]
fn a_test_that_aborts_fails_alone() {
    let project = Project::with(&[(
        "src/lib.rs",
        "pub fn f() {}\n#[test] fn a() { f(); std::process::abort() }\n#[test] fn b() { f() }",
    )]);
    let run = project.cover("--per-test --lib").expect(101);
    assert!(
        run.stdout.contains("test a ... FAILED") && run.stdout.contains("1 passed; 1 failed"),
        "{}",
        run.stdout
    );
    assert_eq!(tests_for(&project, 1), "app app unit a\napp app unit b\n");
}

#[test]
fn the_users_runner_runs_each_test() {
    let check = r#"assert!(std::env::var("THROUGH").is_ok()); assert!(std::env::vars().all(|it| !it.1.contains("cargo-cover-ru")));"#;
    let library = format!(
        "/// ```\n/// app::f();\n/// ```\npub fn f() {{ {check} }}\n#[test] fn t() {{ f() }}"
    );
    let project = Project::with(&[("src/lib.rs", &library)]);
    let version = finish(&mut project.command("rustc", "-vV")).stdout;
    let host = version
        .lines()
        .find_map(|line| line.strip_prefix("host: "))
        .unwrap();
    project.write(
        ".cargo/config.toml",
        format!("[target.{host}]\nrunner = \"env THROUGH=1\""),
    );
    project.cover("--per-test").expect(0);
    assert_eq!(
        tests_for(&project, 4),
        "app app unit t\napp app doc src/lib.rs - f (line 1)\n"
    );
}

#[test]
#[ignore = "needs cargo-nextest"]
fn totals_and_names_are_those_of_nextest() {
    let (project, targets) = (project("2021"), "--lib --test children --no-fail-fast");
    let plain = lcov(&project, &format!("nextest {targets}"));
    for runner in ["nextest", "test"] {
        assert_eq!(
            lcov(&project, &format!("{runner} --per-test {targets}")),
            plain
        );
        assert_binaries_are_credited(&project);
    }
}
