//! At the root, the attribute also reaches the module that holds the counters.
#![no_implicit_prelude]

use ::core::option::Option;

pub fn double(value: Option<u8>) -> Option<u8> {
    value?.checked_mul(2) //~ 1 branches 1/2
}

#[test]
fn runs() {
    double(Option::Some(1));
}
