use super::*;

fn tests_for(text: &str, flags: &str) -> Vec<String> {
    let line = MEASURED.line("src/lib.rs", text);
    let listed = succeeded(MEASURED.report(&format!("--tests-for src/lib.rs:{line} {flags}")));
    listed
        .lines()
        .map(|row| row.rsplit('\t').next().unwrap().to_owned())
        .collect()
}

#[test]
fn the_query_names_the_tests_of_a_line() {
    let mut both = tests_for("if (member", "");
    both.sort();
    assert_eq!(both, ["small_orders_pay", "tests::members_ship_free"]);
    assert_eq!(tests_for("return true", ""), ["tests::members_ship_free"]);
    assert_eq!(
        tests_for("if (member", "--test-kind integration"),
        ["small_orders_pay"]
    );
    for continuation in ["net - off", "pub fn price"] {
        assert_eq!(tests_for(continuation, ""), ["tests::prices"]);
    }
    assert!(tests_for("let fee", "").is_empty());

    failed(
        MEASURED.report("--tests-for src/lib.rs:1"),
        "is not measured code",
    );
    failed(
        MEASURED.report("--tests-for lib.rs:2"),
        "could be any of src/lib.rs, tax/src/lib.rs",
    );
    failed(
        MEASURED.report("--tests-for elf.rs:2"),
        "has no file elf.rs",
    );
    assert_has(
        &succeeded(MEASURED.report("--tests-for shelf.rs:3:14")),
        "opens_at_nine",
    );
    assert_eq!(
        MEASURED.report("--tests-for shelf.rs").status.code(),
        Some(2)
    );
}

#[test]
fn json_gives_the_same_tests_for_every_line() {
    let export = json(MEASURED.report("--json"));
    let record = file(&export, "src/lib.rs");
    let hit = items(&record["lines"])
        .iter()
        .filter(|line| line["count"] != 0);
    let listed = items(&record["line_tests"]);
    assert!(
        hit.map(|line| &line["line"])
            .eq(listed.iter().map(|pair| &pair[0]))
    );
    let index = |value: &Value| value.as_u64().unwrap() as usize;
    for pair in listed {
        let ranges = items(&export["test_sets"][index(&pair[1])]).iter();
        let tests =
            ranges.flat_map(|range| &items(&export["tests"])[index(&range[0])..=index(&range[1])]);
        let row = |test: &Value| {
            ["package", "binary", "kind", "name"]
                .map(|key| test[key].as_str().unwrap())
                .join("\t")
                + "\n"
        };
        let query = format!("--tests-for src/lib.rs:{}", pair[0]);
        assert_eq!(
            tests.map(row).collect::<String>(),
            succeeded(MEASURED.report(&query))
        );
    }
}

#[test]
fn reports_are_cut_by_kind_and_to_own_tests() {
    let called = |flags: &str| {
        let export = json(MEASURED.report(&format!("--json {flags}")));
        let functions = items(&export["data"][0]["files"])
            .iter()
            .flat_map(|file| items(&file["functions"]));
        let called = functions.filter(|function| function["count"] != 0);
        Vec::from_iter(called.map(|function| function["name"].as_str().unwrap())).join(" ")
    };
    assert_eq!(called("--test-kind doc"), "parse");
    assert_eq!(
        called("--test-kind unit"),
        "ships_free price banner gross rate"
    );
    assert_eq!(
        called("--test-kind unit --own-tests"),
        "ships_free price banner rate"
    );
    assert_eq!(
        called("--test-kind unit --tests-of shop"),
        "ships_free price banner gross"
    );
    assert_eq!(
        called("--test-kind doc,integration"),
        "parse ships_free is_open label"
    );
    failed(MEASURED.report("--tests-of shop,taxes"), "--tests-of taxes");
    assert_eq!(MEASURED.cover("--own-tests").status.code(), Some(2));
}
