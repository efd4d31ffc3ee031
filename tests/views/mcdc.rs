use super::*;
use serde_json::json;

#[test]
fn vectors_of_separate_runs_are_united_and_each_format_says_what_to_add() {
    // One test binary ran `member && !bulky`, and another `!member && total <= 50`.
    let export = json(MEASURED.report("--json"));
    let totals = &export["data"][0]["totals"]["mcdc"];
    assert_eq!(
        (&totals["covered"], &totals["count"]),
        (&json!(1), &json!(3))
    );
    let conditions = items(&file(&export, "src/lib.rs")["decisions"][0]["conditions"]);
    let verdicts: Vec<_> = conditions
        .iter()
        .map(|c| json!([c["shown"], c["missing"]]))
        .collect();
    assert_eq!(
        verdicts[..2],
        [json!([true, []]), json!([false, [[false, true, true]]])]
    );

    let advice = "add a test in which `member` is false, `total > 50` is true and `!bulky` is true";
    for format in ["--text", "--gaps"] {
        let text = succeeded(MEASURED.report(format));
        assert_has(&text, "`total > 50` was not shown to affect the outcome");
        assert_has(&text, advice);
        assert!(!text.contains("`member` was not shown"));
    }
    assert_has(&succeeded(MEASURED.report("")), "MC/DC");
}

#[test]
fn the_gate_says_by_how_much() {
    succeeded(MEASURED.report("--fail-under-mcdc 33"));
    failed(
        MEASURED.report("--fail-under-mcdc 34"),
        "33.33% of conditions are covered (1/3)",
    );
}

#[test]
fn the_gate_needs_vectors_and_passes_once_the_advice_is_taken() {
    let shop = Shop::new("mcdc");
    assert!(!succeeded(shop.cover("--lib")).contains("MC/DC"));
    failed(shop.report("--fail-under-mcdc 0"), "with --mcdc");

    let tests = "super::ships_free(false, 0, false);
        super::ships_free(false, 99, false);
        super::ships_free(true, 0, true);
        assert!(super::ships_free";
    shop.edit("src/lib.rs", "assert!(super::ships_free", tests);
    let long = Vec::from_iter((0..17).map(|n| format!("hour == {n}"))).join(" || ");
    shop.edit(
        "src/store/mod.rs",
        "(9..17).contains(&hour)",
        &format!("if {long} {{ return true; }} false"),
    );
    let table = succeeded(shop.cover("--lib --mcdc --fail-under-mcdc 100"));
    assert_has(
        &table,
        "Not measured for MC/DC: 1 decision past the limits\n  src/store/mod.rs:4",
    );
}

#[test]
fn recorded_vectors_are_the_ways_that_the_program_went() {
    let shop = Shop::new("vectors");
    let code = "fn decide([a, b, c, d]: [bool; 4], e: Option<u8>) -> bool {
            if !(a && b || c) && let Some(n) = e && (d || n > 0) { true } else { false }
        }
        #[test]
        fn decides() {
            assert!(decide([true, false, false, false], Some(1)));
            assert!(decide([true, false, false, false], Some(2)));
            assert!(!decide([false, true, false, true], None));
            assert!(!decide([true, true, false, true], None));
        }
        pub fn rate";
    shop.edit("tax/src/lib.rs", "pub fn rate", code);
    let export = json(shop.cover("-p tax --lib --mcdc --mode count --json"));
    let vectors = items(&file(&export, "tax/src/lib.rs")["decisions"][0]["vectors"]).iter();
    let ran = vectors.filter(|vector| vector["count"] != 0);
    let ran: Vec<_> = ran
        .map(|v| json!([v["values"], v["outcome"], v["count"]]))
        .collect();
    let expected = [
        json!([[true, true, null, null, null, null], false, 1]),
        json!([[true, false, false, true, false, true], true, 2]),
        json!([[false, null, false, false, null, null], false, 1]),
    ];
    assert_eq!(ran, expected);
}
