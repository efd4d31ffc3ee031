//! A whole bundle, through every stage of a read.
#![no_main]

use covdata::{FailureMode, Profile, ReadOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bundle = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&bundle, bytes).unwrap();
    let options = ReadOptions {
        failure_mode: FailureMode::Never,
        ..ReadOptions::default()
    };
    if let Ok(profile) = Profile::read(&[bundle.path().to_owned()], &options) {
        profile.write_functions(&mut std::io::sink()).unwrap();
    }
});
