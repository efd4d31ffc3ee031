//! A package's blob, with its extension.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| covdata::fuzzing::package(bytes));
