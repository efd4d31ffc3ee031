#![cfg_attr(coverage, feature(coverage_attribute))]

#[test]
#[cfg_attr(coverage, coverage(off))]
fn runs() {
    assert_eq!(exclusion_spellings::comments(2), 3);
}
