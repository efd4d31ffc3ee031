//! `far` is a member outside the root. `stranger` is no member, but depends on one.
pub fn sum() -> u8 {
    far::two() + stranger::through() //~ 1
}

#[test]
fn runs() {
    assert_eq!(sum(), 5);
    assert!(std::path::Path::new(far::file()).ends_with("far/src/lib.rs"));
    assert!(!far::file().contains("target") && std::path::Path::new(far::file()).is_absolute());
}
