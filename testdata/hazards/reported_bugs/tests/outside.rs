use reported_bugs::*;
use std::process::{Command, Stdio};

#[test]
fn library() {
    assert_eq!((halves(false), after_the_tests(Kind::A), wrapped("3")), (2, 1, Ok(6)));
}

#[test]
fn many_copies_end_together_in_silence() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reported_bugs"));
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    for child in [(); 20].map(|()| command.spawn().unwrap()) {
        let output = child.wait_with_output().unwrap();
        assert_eq!((&output.stdout[..], &output.stderr[..]), (&b"true\n"[..], &b""[..]));
    }
}
