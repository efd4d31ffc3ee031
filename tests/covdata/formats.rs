//! Data that an earlier version wrote still opens, whole. Never regenerate `testdata/formats`: add to it.

use crate::support::{Scratch, testdata};
use covdata::{Data, ReadOptions};

#[test]
fn version_1_opens() {
    let scratch = Scratch::new();
    for name in ["sealed", "live", "merged", "tested"] {
        scratch.copy(&testdata(&format!("formats/v1/{name}")), name);
        let expected =
            std::fs::read_to_string(testdata(&format!("formats/v1/{name}.txt"))).unwrap();
        assert_eq!(scratch.text(name), expected, "{name}");
    }
    let read = |name| Data::read(&[scratch.path(name)], &ReadOptions::default()).unwrap();
    let merged = read("merged").runs;
    assert_eq!((merged.count, merged.unfinished), (4, 1));
    assert_eq!(Vec::from_iter(&merged.labels["env"]), ["prod", "test"]);
    assert_eq!(scratch.text("merged,sealed,live"), scratch.text("merged"));

    let tested = read("tested");
    assert!(
        tested.suites.len() == 1
            && tested.suites[0].passed
            && tested.suites[0].packages == ["shipping"]
    );
    let price = &tested.packages[0].package.functions[0];
    let detail = price.detail.as_ref().unwrap();
    assert_eq!(
        (
            &*price.name,
            detail.regions.len(),
            detail.branches.len(),
            detail.decisions.len()
        ),
        ("price", 7, 2, 1)
    );
}
