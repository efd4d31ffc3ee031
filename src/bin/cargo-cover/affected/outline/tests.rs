use super::*;

/// Which parts differ when `@` in `text` is first 1 and then 2.
#[track_caller]
fn check(text: &str, expected: &str) {
    let [old, new] = ["1", "2"].map(|value| Outline::of(&text.replace('@', value)));
    let parts = [
        ("frame", old.frame != new.frame),
        ("body", old.functions != new.functions),
        ("test frame", old.test_frame != new.test_frame),
        ("test", old.tests != new.tests),
    ];
    let differing: Vec<_> = parts
        .iter()
        .filter(|part| part.1)
        .map(|part| part.0)
        .collect();
    assert_eq!(differing.join(", "), expected, "{text}");
}

#[test]
fn each_change_falls_in_its_part() {
    check(
        "\u{feff}impl<const N: usize> A<N> {\r\n fn é() -> u8 { @ } }",
        "body",
    );
    check("cfg_if! { if #[cfg(unix)] { fn f() { g(@) } } }", "body");
    check("fn f(_: [u8; @]) {}", "frame");
    check("fn f() -> A<{ @ }> { g() }", "frame");
    check("static F: fn() -> u8 = || { @ };", "frame");
    check("const X: u8 = if A { 0 } else { @ };", "frame");
    check("fn f() { impl T for A { const N: u8 = @; } }", "frame");
    check("macro_rules! m { () => { fn f() { @ } } }", "frame");
    check("#[cfg(any(test, unix))] const X: u8 = @;", "frame");
    check("struct S { #[cfg(test)] a: u8, b: [u8; @] }", "frame");
    check(
        "#![allow(x)]\n/// @\n#[derive(Debug)] struct S { /** @ */ a: u8 }",
        "",
    );
    check("#[derive(Parser)] struct S { /** @ */ a: u8 }", "frame");
    check(
        "#[cfg_attr(x, derive(Display))] enum E { /** @ */ A }",
        "frame",
    );
    check(
        "#[cfg(all(unix, test))] mod t { const X: u8 = @; }",
        "test frame",
    );
    check("#[tokio::test] async fn t() { @ }", "test");
    check(
        "#[test] fn t() { @ } #[test] fn u() { t() }",
        "test frame, test",
    );
}

#[test]
fn broken_text_has_an_outline() {
    let text = "#![a] #[cfg(all(test))] mod m { #[derive(A)] struct S; /// d\n #[test] fn t() { f(1) } } fn f() { [0]; }";
    for end in 1..text.len() {
        assert!(Outline::of(&format!("use a; {}", &text[..end])) != Outline::default());
        assert!(Outline::of(&format!("use a; {}", &text[end..])) != Outline::default());
    }
}
