//! A meta, counter, live or suite file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| covdata::fuzzing::file(bytes));
