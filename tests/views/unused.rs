use super::*;

/// Builds the service, and runs it once with a label.
fn deploy(shop: &Shop, label: &str) {
    succeeded(shop.cover("build --release"));
    let mut service = Command::new(shop.0.join("target/cover/release/shop"));
    service
        .env("RUSTCOVERDIR", shop.0.join("fleet"))
        .env("RUSTCOVERLABELS", label);
    succeeded(service.output().unwrap());
}

fn names(list: &Value) -> String {
    let names = items(list)
        .iter()
        .map(|item| item["function"].as_str().unwrap_or("-"));
    Vec::from_iter(names).join(" ")
}

#[test]
fn two_versions_against_tests_with_other_features() {
    let shop = Shop::new("unused");
    let unused = |flags: &str| {
        shop.covdata(&format!("unused -i fleet {flags}"))
            .output()
            .unwrap()
    };
    fs::create_dir(shop.0.join("fleet")).unwrap();
    deploy(&shop, "version=1");
    // The second version changes `label` and `gross`, calls only `is_open`, and moves all of lib.rs down.
    shop.edit("src/store/shelf.rs", "1..10", "1..5");
    shop.edit("src/lib.rs", "//! A shop.", "//! A shop.\n\n\n");
    shop.edit(
        "tax/src/lib.rs",
        "pub fn gross(net: u32) -> u32 {\n    net + net / 5\n}",
        "mod vat;\npub use vat::gross;",
    );
    let moved_and_changed = "pub fn gross(net: u32) -> u32 {\n    net * 6 / 5\n}\n";
    fs::write(shop.0.join("tax/src/vat.rs"), moved_and_changed).unwrap();
    fs::write(
        shop.0.join("src/main.rs"),
        "fn main() {\n    shop::store::is_open(1);\n}\n",
    )
    .unwrap();
    deploy(&shop, "version=2");

    let answer = json(unused("--json"));
    assert_eq!(answer["runs"]["count"], 2);
    assert_eq!(
        names(&answer["never_entered"]),
        "ships_free refund parse banner rate"
    );
    assert_eq!(names(&answer["not_deployed"]), "audit");
    assert_eq!(names(&answer["other_version"]), "label gross");
    assert_eq!(names(&answer["not_measured"]), "-");
    assert_eq!(names(&answer["rare"]), "recover_ledger");
    assert_eq!(answer["untested"], Value::Null);

    let second = json(unused("--json --where version=2"));
    assert_eq!(
        names(&second["never_entered"]),
        "price label ships_free refund parse banner rate gross"
    );
    failed(unused("--where version=3"), "no run is selected");

    succeeded(shop.cover("--workspace --features audit --mode count"));
    let answer = json(unused(&format!("--tests {DATA} --json")));
    assert_eq!(names(&answer["untested"]), "price main");
    let closure = shop.line("src/lib.rs", "|percent|");
    assert_eq!(
        answer["untested"][0]["ranges"],
        serde_json::json!([[closure, closure]])
    );
    assert_eq!(names(&answer["not_deployed"]), "audit");
    let tested = items(&answer["never_entered"])
        .iter()
        .map(|item| item["tested"] == true);
    assert_eq!(Vec::from_iter(tested), [true, false, true, true, true]);

    shop.edit(
        "Cargo.toml",
        "\"recover_*\"",
        "\"tax\", \"src/lib.rs::ref*\", \"recovre_*\"",
    );
    let text = succeeded(unused(&format!(
        "--tests {DATA} --html --output-dir out --since 1h"
    )));
    for page in [
        text,
        shop.read("out/html/index.html"),
        shop.read("out/html/unused.html"),
    ] {
        for part in [
            "Period",
            "Deployed but never entered",
            "Meant to be rare",
            "2 functions, 4 lines",
            "recovre_*",
            "tests call it, but miss these lines",
        ] {
            assert_has(&page, part);
        }
    }
}
