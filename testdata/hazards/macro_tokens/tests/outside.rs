#[test]
fn exported_by_a_macro() {
    assert_eq!(macro_tokens::four!(), 4);
}
