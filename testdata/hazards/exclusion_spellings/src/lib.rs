//! `cfg(coverage)` is set, and what it switches on for nightly does no harm on stable.
#![cfg_attr(coverage, feature(coverage_attribute))]

#[cfg_attr(coverage, coverage(off))]
pub mod off {
    pub fn id() -> u8 {
        1 //~ none
    }

    #[cfg_attr(coverage, inline, coverage(on))]
    pub fn on_again() -> u8 {
        2 //~ miss
    }
}

#[cfg_attr(all(coverage, unix), no_coverage)]
pub fn older() -> u8 {
    3 //~ none
}

#[cfg_attr(tarpaulin, skip)]
pub fn legacy() -> u8 {
    4 //~ none
}

#[cfg(not(tarpaulin))]
pub fn not_tarpaulin() -> u8 {
    5 //~ none
}

pub fn gcovr() -> u8 { // GCOVR_EXCL_FUNCTION
    6 //~ none
}

pub fn comments(n: u8) -> u8 {
    if n == 1 { /* GRCOV_EXCL_BR_LINE */ //~ 1 branches 0/0
        return 1; // GRCOV_EXCL_LINE //~ none
    }
    // grcov-excl-start
    let m = n + 1; //~ none
    // grcov-excl-stop
    #[cfg_attr(coverage, coverage(off))]
    let closure = || {
        m //~ none
    };
    closure() //~ 1
}

#[cfg(coverage)]
pub fn only_under_coverage() -> u8 {
    7 //~ miss
}
