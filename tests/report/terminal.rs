//! The table, the lists and annotated source.

use crate::project::{CART, Outcome, Project};
use covdata::Data;
use cover_report::model::{Report, Watermarks};
use cover_report::terminal::{Rows, Screen, write_table};
use cover_report::{Scope, Sources};
use std::process::Stdio;

#[test]
fn the_table_has_the_columns_of_cargo_llvm_cov() {
    let expected = "\
Filename    Regions  Missed    Cover  Functions  Missed    Cover  Lines  Missed    Cover  Branches  Missed    Cover
-------------------------------------------------------------------------------------------------------------------
src/lib.rs        6       3   50.00%          2       1   50.00%      6       3   50.00%         4       2   50.00%
-------------------------------------------------------------------------------------------------------------------
TOTAL             6       3   50.00%          2       1   50.00%      6       3   50.00%         4       2   50.00%
Uncovered Lines:
src/lib.rs: 3, 11-12
";
    let outcome = Project::cart().report("--show-missing-lines").passes();
    assert_eq!((&*outcome.stdout, &*outcome.stderr), (expected, ""));
}

#[test]
fn the_patterns_that_gitlab_users_have_find_their_figures() {
    let project = Project::new();
    project.measure("cart", "src/lib.rs", CART, &[2, 5]);
    let log = project.report("").stdout;
    let recipe = include_str!("../../docs/ci.md")
        .split("coverage: '/")
        .nth(1)
        .unwrap();
    for pattern in [
        recipe.split("/'").next().unwrap(),
        r"TOTAL\s+(\d+\s+)+(\d+\.\d+\%)",
    ] {
        let found = regex::Regex::new(pattern).unwrap().captures(&log).unwrap();
        assert!(
            found[found.len() - 1].starts_with("33.33"),
            "{pattern}\n{log}"
        );
    }
}

#[test]
fn rows_can_be_crates_or_functions() {
    let project = Project::cart();
    project.measure("cart", "src/other.rs", CART, &[]);
    assert_eq!(
        project.report("--by crate").row("cart"),
        "12 9 25.00% 4 3 25.00% 12 9 25.00% 8 6 25.00%"
    );
    let functions = project.report("--by function");
    assert_eq!(
        functions.row("src/lib.rs:1 total"),
        "4 1 75.00% 1 0 100.00% 4 1 75.00% 4 2 50.00%"
    );
    assert_eq!(
        functions.row("src/lib.rs:10 refund"),
        "2 2 0.00% 1 1 0.00% 2 2 0.00% 0 0 -"
    );
}

#[test]
fn the_table_fits_a_narrow_terminal() {
    let project = Project::new();
    project.measure(
        "cart",
        &format!("src/{}/lib.rs", "deep/".repeat(30)),
        CART,
        &[],
    );
    let data = Data::read(&[project.data()], &Default::default()).unwrap();
    let sources = Sources::new(&project.root(), &[]).unwrap();
    let report = Report::build(&data, &sources, &Scope::default()).unwrap();
    for width in [60, 80, 110, 140] {
        let screen = Screen {
            width: Some(width),
            colour: false,
            watermarks: Watermarks {
                high: 80.0,
                low: 50.0,
            },
        };
        let mut table = Vec::new();
        write_table(&report, Rows::File, &screen, &mut table).unwrap();
        let table = String::from_utf8(table).unwrap();
        assert!(
            table.lines().all(|line| line.chars().count() == width),
            "{table}"
        );
        assert!(
            table.contains("deep/lib.rs ") && table.contains("Branches"),
            "{table}"
        );
    }
}

#[test]
fn colours_follow_the_watermarks_and_only_when_wanted() {
    let project = Project::cart();
    project.report("").omits("\x1b");
    let forced = |flags| Outcome::of(project.report_command(flags).env("CLICOLOR_FORCE", "1"));
    forced("").prints("\x1b[33m   50.00%");
    forced("--coverage-watermark 50,10").prints("\x1b[32m   50.00%");
    forced("--text --output-path out.txt").passes();
    assert!(!project.read("out.txt").contains('\x1b'));
}

#[test]
fn annotated_source_explains_missed_branches() {
    let expected = "\
src/lib.rs:
    1|       |fn total(n: u32) {
    2|      2|    if n > 10 {
     |       |       ^ `n > 10` was never true
    3|      0|        discount();
    4|       |    }
    5|      2|    let sum = prices()
    6|       |        .sum()?;
     |       |              ^ this `?` never returned an error
    7|      2|    done(sum)
";
    Project::cart().report("--text").passes().prints(expected);
}

#[test]
fn gaps_say_what_a_test_must_do() {
    let project = Project::cart();
    project
        .report("--gaps")
        .prints("src/lib.rs:2:8: `n > 10` was never true\n     2 |     if n > 10 {\n       = to do: make `n > 10` true\n")
        .prints("src/lib.rs:3:9: this statement never ran")
        .prints("to do: make this `?` return an error")
        .prints("src/lib.rs:10:1: `refund` was never called")
        .omits("undo");
    let gaps = &project.json("--gaps")["data"][0]["files"][0]["gaps"];
    assert_eq!(gaps.as_array().unwrap().len(), 4);
    assert_eq!(gaps[3]["to_do"], "call `refund`");
}

#[test]
fn statements_that_are_missed_together_are_one_gap() {
    let project = Project::new();
    project.measure("cart", "src/lib.rs", CART, &[2]);
    project
        .report("--gaps")
        .prints("src/lib.rs:5:5: these 2 statements never ran")
        .omits("this `?`");
}

#[test]
fn a_closed_pipe_is_no_error_and_does_not_excuse_a_gate() {
    let project = Project::cart();
    for (flags, status) in [("--text", 0), ("--text --fail-under-lines 90", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Outcome::of(project.report_command(flags).stdout(Stdio::from(writer)))
            .exits(status)
            .omits("panic");
    }
}
