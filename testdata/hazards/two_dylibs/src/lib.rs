//! Two Rust `dylib`s in one program cannot both contain the same runtime crate.
pub fn both() -> u8 {
    left::id() + right::generic(2) //~ 1
}

#[test]
fn runs() {
    assert_eq!(both(), 3);
}
