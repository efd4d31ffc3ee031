//! Damage is named, or changes nothing. It never panics, and never changes a result silently.

use crate::support::{Program, Scratch, testdata};
use covdata::{Data, ReadOptions};
use std::fs::File;
use std::io::Write;

fn read(scratch: &Scratch) -> Result<String, covdata::Error> {
    let data = Data::read(&[scratch.path("d")], &ReadOptions::default())?;
    Ok(format!("{:?}", (data.mode, data.packages, data.suites)))
}

/// Applies each change that `changes` makes of each file in `d` whose name starts so.
fn with_each(
    scratch: &Scratch,
    prefix: &str,
    changes: impl Fn(&[u8]) -> Vec<Vec<u8>>,
    check: impl Fn(&str, Result<String, covdata::Error>),
) {
    let files = scratch.files("d", prefix);
    assert!(!files.is_empty());
    for (name, original) in files {
        for changed in changes(&original) {
            scratch.write(&format!("d/{name}"), &changed);
            check(&name, read(scratch));
        }
        scratch.write(&format!("d/{name}"), &original);
    }
}

fn flips(bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(5);
    let flip = |at: usize| {
        let mut changed = bytes.to_vec();
        changed[at] ^= 1 << rng.u8(..8);
        changed
    };
    // Past that a live file is mostly padding.
    (0..bytes.len())
        .filter(|at| *at < 3000 || at % 61 == 0)
        .map(flip)
        .collect()
}

fn copy_of(fixture: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&testdata(fixture), "d");
    scratch
}

#[test]
fn a_file_cut_at_any_offset_is_named() {
    for fixture in ["go/count/b", "go/go120/b", "formats/v1/sealed"] {
        let cuts = |bytes: &[u8]| {
            (0..bytes.len())
                .map(|length| bytes[..length].to_vec())
                .collect()
        };
        with_each(&copy_of(fixture), "cov", cuts, |name, result| {
            assert!(result.unwrap_err().to_string().contains(name))
        });
    }
}

#[test]
fn a_file_cut_while_it_is_read_is_named() {
    let (scratch, program) = (Scratch::new(), Program::counting(50_000));
    program.run(&scratch, "d", 1, &[300; 50_000]);
    let total = || {
        let data = Data::read(&[scratch.path("d")], &ReadOptions::default())?;
        Ok::<_, covdata::Error>(data.packages[0].counters.concat().iter().sum::<u64>())
    };
    for (name, bytes) in scratch.files("d", "cov") {
        let mut file = File::options()
            .append(true)
            .open(scratch.path("d").join(&name))
            .unwrap();
        std::thread::scope(|scope| {
            let reader = scope.spawn(|| {
                let mut refusals = 0;
                while refusals < 20 {
                    match total() {
                        Ok(total) => assert_eq!(total, 300 * 50_000),
                        Err(error) if error.to_string().contains(&name) => refusals += 1,
                        Err(error) => panic!("{error}"),
                    }
                }
            });
            let mut rng = fastrand::Rng::with_seed(5);
            while !reader.is_finished() {
                let length = rng.usize(..bytes.len());
                file.set_len(length as u64).unwrap();
                file.write_all(&bytes[length..]).unwrap();
            }
        });
    }
}

#[test]
fn no_flipped_bit_in_our_files_changes_a_result_silently() {
    for fixture in ["formats/v1/sealed", "formats/v1/merged"] {
        let scratch = copy_of(fixture);
        let sound = read(&scratch).unwrap();
        with_each(&scratch, "cov", flips, |name, result| {
            assert!(result.is_err() || result.unwrap() == sound, "{name}")
        });
    }
}

#[test]
fn no_flipped_bit_in_gos_meta_files_changes_a_result_silently() {
    let scratch = copy_of("go/count/b");
    let sound = read(&scratch).unwrap();
    with_each(&scratch, "covmeta", flips, |name, result| {
        assert!(result.is_err() || result.unwrap() == sound, "{name}")
    });
}

#[test]
fn files_without_checksums_never_cause_a_panic() {
    for (fixture, prefix) in [
        ("go/count/b", "covcounters"),
        ("formats/v1/live", "covlive"),
    ] {
        let refusals = std::cell::Cell::new(0);
        with_each(&copy_of(fixture), prefix, flips, |_, result| {
            refusals.set(refusals.get() + u32::from(result.is_err()))
        });
        assert!(refusals.get() > 10);
    }
}

#[test]
fn on_request_the_rest_is_used_and_what_was_skipped_is_listed() {
    let scratch = Scratch::golden("count");
    let (name, bytes) = &scratch.files("b", "covcounters")[0];
    scratch.write(&format!("b/{name}"), &bytes[..40]);
    let (stdout, stderr) = scratch.expect(0, "textfmt -i=a,b -o=- --failure-mode=all");
    assert!(
        stdout == scratch.text("a") && stderr.contains(name) && stderr.contains("truncated"),
        "{stderr}"
    );
    scratch.expect(1, "textfmt -i=b -o=- --failure-mode=all");
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let scratch = Scratch::golden("count");
    let file = File::create(
        scratch
            .path("b")
            .join(&scratch.files("b", "covcounters")[0].0),
    )
    .unwrap();
    file.set_len(covdata::limits::FILE_BYTES.most + 1).unwrap();
    assert!(
        scratch
            .expect(1, "percent -i=b")
            .1
            .contains("past the limit")
    );
}
