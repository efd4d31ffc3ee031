//! The rewriter's output as text. What that text does when compiled is for the hazard cases.

use covdata::SkipKind;
use cover_instrument::rewrite::{
    Edition, FilePlan, MAX_DEPTH, Options, Placement, Role, Slots, analyze, on_deep_stack,
};

fn plan(text: &str) -> FilePlan {
    let cfg = ["unix", "test", "coverage", "feature=\"on\""]
        .into_iter()
        .collect();
    let options = Options {
        edition: Edition::Edition2024,
        cfg,
        mcdc: false,
        environment: &|_| None,
    };
    let placement = Placement {
        role: Role::Items(None),
        skip: None,
        is_test_path: false,
    };
    analyze(text, &placement, &options, &mut Default::default())
}

/// The probed text, with `hit!(n);` shortened to `#n`.
fn probed(text: &str) -> String {
    let plan = plan(text);
    let slots = |index: usize| {
        plan.candidates[index]
            .skip
            .is_none()
            .then_some(Slots::From(0))
    };
    let text = plan
        .render(slots, |_| None)
        .unwrap_or_else(|| text.to_owned());
    let mut parts = text.split(" ::__cover_rt::hit!(");
    parts.next().unwrap().to_owned()
        + &parts
            .map(|part| format!("#{}", part.replacen(");", "", 1).replace("first ", "")))
            .collect::<String>()
}

#[test]
fn a_thread_can_take_its_counters_wherever_it_may_begin() {
    let text = "fn f() { g(); h(|| { g(); h() }); async { g(); h() } }";
    let text = plan(text).render(|_| Some(Slots::From(0)), |_| None);
    let probes = text.as_deref().unwrap().split("hit!(").skip(1);
    let firsts: Vec<_> = probes.map(|probe| probe.starts_with("first")).collect();
    assert_eq!(firsts, [true, false, true, false, false, true, false]);
}

fn skips(text: &str) -> Vec<(SkipKind, Vec<u32>)> {
    let plan = plan(text);
    let all = plan
        .skips
        .iter()
        .cloned()
        .chain(plan.candidates.iter().filter_map(|it| it.to_skip()));
    all.map(|skip| (skip.kind, skip.lines)).collect()
}

#[test]
fn probes_are_shared_where_nothing_can_come_between() {
    for (text, expected) in [
        (
            "fn f() { let a = 1; g(a); h() }",
            "fn f() {#0 let a = 1; g(a);#1 h() }",
        ),
        (
            "fn f() { if a { g() } }",
            "fn f() {#0 if a {#1 g() } else {#2} }",
        ),
        ("fn f() { unsafe { g() } }", "fn f() {#0 unsafe { g() } }"),
        (
            "fn f() { let a = unsafe { g() }; h() }",
            "fn f() {#0 let a = unsafe { g() };#1 h() }",
        ),
        (
            "fn f() { if a { return; } g() }",
            "fn f() {#0 if a {#1 return; } else {#2} g() }",
        ),
        (
            "fn f() { if a { g(); } h() }",
            "fn f() {#0 if a {#1 g(); } else {#2}#3 h() }",
        ),
        (
            "fn f() { let a: &T = b; g() }",
            "fn f() {#0 let a: &T = b;#1 g() }",
        ),
        (
            "fn f() { while a { g() } }",
            "fn f() {#0 while  ((a) || {#2 true } && false) {#1 g() } }",
        ),
    ] {
        assert_eq!(probed(text), expected);
    }
}

#[test]
fn a_body_that_starts_like_a_statement_stays_one_expression() {
    assert_eq!(
        probed("fn f() { g(|| { a } + 1) }"),
        "fn f() {#0 g(||{#1( {#2 a } + 1)}) }"
    );
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let text = "fn f() {\n    let s = \"a\nb\";\n    g(s)?;\n}\n";
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(probed(&saved), probed(text));
    assert_eq!(
        plan(&saved).candidates[0].function,
        plan(text).candidates[0].function
    );
}

#[test]
fn a_hash_ignores_place_layout_and_comments() {
    let hash = |text| {
        plan(text).candidates[0]
            .function
            .detail
            .as_ref()
            .unwrap()
            .hash
    };
    assert_eq!(
        hash("fn f() { g(1) }"),
        hash("mod m {\n/// Doc.\n#[inline] fn f() {\n// Why.\ng( 1 )\n} }")
    );
    assert_ne!(hash("fn f() { g(1) }"), hash("fn f() { g(2) }"));
    assert_ne!(hash("impl A { fn f() {} }"), hash("impl B { fn f() {} }"));
}

#[test]
fn unknown_syntax_costs_only_its_function() {
    let text = "fn a() {\n1 }\nfn b() {\nlet x = novel thing ~> { 2 };\nx }\nfn c() {\n3 }";
    let plan = plan(text);
    let measured = plan
        .candidates
        .iter()
        .filter(|it| it.skip.is_none())
        .map(|it| it.function.name.as_str());
    assert_eq!(measured.collect::<Vec<_>>(), ["a", "c"]);
    assert_eq!(skips(text)[0].0, SkipKind::NotMeasured);
}

#[test]
fn each_cfg_gives_its_kind_of_skip() {
    for (predicate, kind) in [
        ("windows", SkipKind::OtherTarget),
        ("all(not(unix), feature = \"on\")", SkipKind::OtherTarget),
        ("any(windows, feature = \"off\",)", SkipKind::NotCompiled),
        ("not(test)", SkipKind::NotCompiled),
        ("any(test, feature = \"off\")", SkipKind::Test),
        ("all(test, feature = \"off\")", SkipKind::Test),
    ] {
        assert_eq!(
            skips(&format!("#[cfg({predicate})] fn f() {{ 1 }}"))[0].0,
            kind,
            "{predicate}"
        );
    }
    assert_eq!(
        skips("#[cfg(any(test, feature = \"on\"))] fn f() { 1 }"),
        []
    );
}

#[test]
fn nesting_past_the_limit_is_not_measured() {
    let text = format!(
        "fn f() {{\n{}1{} }}",
        "(".repeat(MAX_DEPTH),
        ")".repeat(MAX_DEPTH)
    );
    assert_eq!(skips(&text), [(SkipKind::NotMeasured, vec![1, 2])]);
}

#[test]
fn a_chain_of_operators_is_measured_up_to_the_limit() {
    for (link, operators) in [("x + ", 1), ("!", 1), ("x && ", 2), ("if x { 1 } else ", 3)] {
        let is_measured = |total: usize| {
            let text = format!(
                "fn f() {{ if {}{{ 1 }} {{}} }}",
                link.repeat(total / operators)
            );
            on_deep_stack(|| skips(&text).is_empty()).unwrap()
        };
        assert!(is_measured(49_000) && !is_measured(51_000), "{link}");
    }
    let many = "#[inline] fn f() { match x { 1 => {} -2 => {} }; }".repeat(10_000);
    assert_eq!(skips(&many), []);
}

#[test]
fn damaged_source_never_panics_or_gains_a_line() {
    let hazards = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/hazards");
    let mut rng = fastrand::Rng::with_seed(7);
    let pieces = [
        "{", "}", "(", ")", "$", "$(", ")*", "!", "#[", "=>", "|", "?", "é", ";", "if ", "let ",
        "\"", "/*",
    ];
    for case in [
        "macro_bodies",
        "macro_wrappers",
        "macro_arguments",
        "cfg_attributes",
        "let_chains",
        "ecosystem",
    ] {
        let original = std::fs::read_to_string(format!("{hazards}/{case}/src/lib.rs")).unwrap();
        for _ in 0..150 {
            let mut text = original.clone();
            for _ in 0..rng.usize(1..4) {
                let start = text.floor_char_boundary(rng.usize(..text.len()));
                let end = text.floor_char_boundary(start + [0, 1, 5, 5000][rng.usize(..4)]);
                text.replace_range(start..end, pieces[rng.usize(..pieces.len())]);
            }
            assert!(
                plan(&text)
                    .skips
                    .iter()
                    .all(|skip| !skip.reason.contains("panicked")),
                "{text}"
            );
            assert_eq!(
                probed(&text).matches('\n').count(),
                text.matches('\n').count(),
                "{text}"
            );
        }
    }
}
