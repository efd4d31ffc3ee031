use macro_handovers::*;

exported!(Wrapper);

#[test]
fn private_macros() {
    assert_eq!(first(false) + second(false), 8);
    assert_eq!(shown(), ("{ let n = 1; n }", 1));
}

#[test]
fn exported_macros() {
    const AT_COMPILE_TIME: u8 = Wrapper(1).get();
    assert_eq!(Wrapper(1).get(), AT_COMPILE_TIME);
    assert_eq!(quoted(), ("{ let n = 1; n }", 1));
    assert_eq!(matched(), "a literal");
}
