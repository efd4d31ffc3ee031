//! The exports, and where they are written.

use crate::fixture::Crate;
use crate::project::{CART, CART_RAN, Project};
use serde_json::{Value, json};

#[test]
fn lcov_puts_functions_and_branches_on_lines_that_have_counts() {
    let expected = "SF:src/lib.rs FN:2,total FN:11,refund FNDA:2,total FNDA:0,refund FNF:2 FNH:1 \
        DA:2,2 DA:3,0 DA:5,2 DA:7,2 DA:11,0 DA:12,0 BRDA:2,0,0,0 BRDA:2,0,1,2 BRDA:5,0,0,2 BRDA:5,0,1,0 \
        BRF:4 BRH:2 LF:6 LH:3 end_of_record ";
    assert_eq!(
        Project::cart()
            .report("--lcov")
            .passes()
            .stdout
            .replace('\n', " "),
        expected
    );
}

#[test]
fn lcov_marks_a_branch_that_was_never_reached() {
    let project = Project::new();
    project.measure("cart", "src/lib.rs", CART, &[2]);
    assert_eq!(
        project.report("--lcov").records("BRDA"),
        "2,0,0,0 2,0,1,1 5,0,0,- 5,0,1,-"
    );
}

#[test]
fn details_can_be_left_out() {
    let project = Project::cart();
    project
        .report("--lcov --skip-functions")
        .omits("FN:")
        .prints("DA:2,2");
    project
        .report("--lcov --summary-only")
        .omits("DA:")
        .prints("LF:6");
    project
        .report("--cobertura --skip-functions")
        .omits("<method ")
        .prints("<line ");
    project
        .report("--cobertura --summary-only")
        .omits("<line ")
        .prints(r#"lines-valid="6""#);
    let file = |flag| project.json(flag)["data"][0]["files"][0].clone();
    assert!(
        file("--skip-functions")["functions"].is_null()
            && file("--skip-functions")["lines"].is_array()
    );
    assert!(file("--summary-only")["lines"].is_null());
    assert_eq!(
        file("--summary-only")["summary"]["lines"],
        json!({ "count": 6, "covered": 3, "notcovered": 3, "percent": 50.0 })
    );
}

#[test]
fn codecov_shows_partly_taken_branches_as_fractions() {
    let document: Value =
        serde_json::from_str(&Project::cart().report("--codecov").stdout).unwrap();
    let lines = json!({ "2": "1/2", "3": 0, "5": "1/2", "7": 2, "11": 0, "12": 0 });
    assert_eq!(document, json!({ "coverage": { "src/lib.rs": lines } }));
}

#[test]
fn the_blocks_of_a_go_profile_do_not_overlap() {
    Project::cart()
        .report("--go-profile")
        .prints("mode: count\nsrc/lib.rs:2.5,3.9 1 2\nsrc/lib.rs:3.9,3.20 1 0\n");
}

#[test]
fn annotations_stay_within_githubs_limit() {
    let project = Project::new();
    for index in 0..6 {
        project.measure("cart", &format!("src/{index}.rs"), CART, CART_RAN);
    }
    let outcome = project
        .report("--github --fail-under-lines 60")
        .exits(1)
        .prints(
            "\n::warning file=src/0.rs,line=11,endLine=12,title=Not covered::This code never ran\n",
        )
        .prints("leaves out 2 more places")
        .prints("\n::error title=Coverage gate failed::--fail-under-lines: 50.00%25 of lines");
    assert_eq!(outcome.stdout.matches("::warning").count(), 10);
}

#[test]
fn markdown_fits_in_a_comment() {
    let project = Project::new();
    let add = |build: Crate, index| build.file(&format!("src/{index}.rs"), CART, CART_RAN);
    (0..2000)
        .fold(Crate::new("cart"), add)
        .save(&project.data());
    let markdown = project
        .report("--markdown")
        .passes()
        .prints("| **Total** | 50.00% (6000/12000) |")
        .prints(" more.");
    assert!(markdown.stdout.len() < 65_536);
}

/// A crate whose path, names and source are markup in every format.
pub fn hostile(project: &Project) -> &'static str {
    let path = "src/<b>&\"a,b:%|`x`.rs";
    let text = CART
        .replace("n > 10", "<i>`|`</i>\x1b[31m")
        .replace("refund", "total");
    project.write(path, &text);
    let mut build = Crate::new("<cart>").file(path, &text, CART_RAN);
    for function in &mut build.package.functions {
        function.name = "Map<K, V>::get\nend_of_record".into();
    }
    build.save(&project.data());
    path
}

#[test]
fn users_text_stays_text() {
    let project = Project::new();
    let path = hostile(&project);
    let lcov = project.report("--lcov");
    assert_eq!(
        lcov.records("FN"),
        "2,Map<K; V>::get\u{fffd}end_of_record 11,Map<K; V>::get\u{fffd}end_of_record#2"
    );
    project
        .report("--cobertura")
        .prints(r#"filename="src/&lt;b&gt;&amp;&quot;a,b:%|`x`.rs""#)
        .omits("<cart>");
    project
        .report("--markdown")
        .prints(r#"| `` src/<b>&"a,b:%\|`x`.rs `` |"#);
    project
        .report("--github")
        .prints(r#"file=src/<b>&"a%2Cb%3A%25|`x`.rs,line=3"#);
    project.report("--text --gaps").passes().omits("\x1b");
    assert_eq!(project.json("")["data"][0]["files"][0]["filename"], path);
}

#[test]
fn several_formats_go_to_a_directory() {
    let project = Project::cart();
    project.report("--lcov --cobertura --codecov --json --markdown --text --go-profile --html --output-dir out/a").passes().prints("TOTAL");
    assert_eq!(
        project.read("out/a/lcov.info"),
        project.report("--lcov").stdout
    );
    for name in [
        "cobertura.xml",
        "codecov.json",
        "coverage.json",
        "coverage.md",
        "coverage.txt",
        "coverage.out",
        "html/index.html",
    ] {
        assert!(
            project.read(&format!("out/a/{name}")).contains("lib.rs"),
            "{name}"
        );
    }
    project
        .report("--lcov --output-path /dev/stdout")
        .prints("SF:")
        .omits("TOTAL");
}

#[test]
fn flags_that_cannot_work_are_refused_with_what_to_use() {
    let project = Project::cart();
    for (flags, advice) in [
        ("--lcov --json", "--output-dir"),
        ("--lcov --json --output-path x", "--output-dir"),
        ("--html --output-path x", "--output-dir"),
        ("--output-dir x", "--html"),
        ("--lcov --github", "--output-path"),
        ("--text --summary-only", "--json"),
        ("--show-instantiations", "--by function"),
        ("--fail-under-patch 80", "--diff"),
        ("--fail-on-decrease", "--baseline"),
        ("--fail-under-lines 101", "from 0 to 100"),
        ("--fail-under-lines NaN", "from 0 to 100"),
        ("--coverage-watermark 10,90", "HIGH comes first"),
    ] {
        project.report(flags).exits(2).warns(advice);
    }
}
