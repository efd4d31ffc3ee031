pub fn answer() -> &'static str {
    env!("ANSWER") //~ 1
}

#[test]
fn runs() {
    assert_eq!(answer(), "42");
}
