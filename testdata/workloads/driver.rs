// Follows a crate's `work` and `ROUNDS`. There are two tests, to be run on one thread or on two.
fn run() {
    let rounds = if cfg!(debug_assertions) { ROUNDS / 12 } else { ROUNDS };
    assert!((0..rounds).map(|round| work(std::hint::black_box(round))).sum::<usize>() > 0);
}

#[test]
fn first() {
    run();
}

#[test]
fn second() {
    run();
}
