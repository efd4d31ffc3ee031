//! `shared` runs in rustc, in rustdoc, in a build script and in the program. Only the last counts.

/// ```
/// assert_eq!(macros::six!(), 6);
/// ```
pub fn both() -> u8 {
    macros::six!() + shared::double(1) //~ 1
}

#[test]
fn runs() {
    assert_eq!(both(), 8);
}
