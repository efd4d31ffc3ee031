//! Damage is named, or changes nothing. It never panics, and never changes a result silently.

use crate::support::{Scratch, testdata};
use covdata::{Data, ReadOptions};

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
    let file = std::fs::File::create(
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
