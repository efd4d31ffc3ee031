//! Its path as data is made by a macro, so it can have no probes.
pub fn f() -> u8 {
    1 //~ none
}
