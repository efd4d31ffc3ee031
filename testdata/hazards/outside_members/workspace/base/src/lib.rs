pub fn generic<T>(value: T) -> T {
    value //~ 3
}

#[macro_export]
macro_rules! three {
    () => {{
        let one = $crate::generic(1); //~ 2
        one + 2 //~ 2
    }};
}

/// This program holds two builds of this crate.
#[test]
fn through_a_dev_dependency() {
    assert_eq!(generic(stranger::through()), 3);
}
