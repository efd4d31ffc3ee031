//! Statements that look as if they always follow another, and threads that begin in mid-function.
use std::future::Future;
use std::hint::black_box;

pub struct Bomb;

impl Bomb {
    pub fn get(&self) -> Option<u8> {
        None //~ 1
    }

    pub fn is_safe(&self) -> bool {
        false //~ 1
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!(); //~ 2
    }
}

/// The temporary is dropped after the `let` has failed.
pub fn pattern() -> u8 {
    if let Some(n) = Bomb.get() { //~ 1 branches 1/2
        return n; //~ miss
    }
    0 //~ miss
}

/// The temporary is dropped before the condition has an outcome.
pub fn condition() -> u8 {
    if Bomb.is_safe() { //~ 1 branches 0/2
        return 1; //~ miss
    }
    0 //~ miss
}

pub fn jumps(n: u8) -> u8 {
    if n == 0 { //~ 4 branches 2/2
        #[cfg(any())]
        return 9; //~ none
    }
    if n == 1 { //~ 4 branches 2/2
        'inner: {
            break 'inner; //~ 1
        }
    }
    if n == 2 { //~ 4 branches 2/2
        black_box(|| return); //~ hit
    }
    if n == 3 { //~ 4 branches 2/2
        return 1; //~ 1
    }
    let doubled = { //~ 3
        black_box(n); //~ 3
        n * 2 //~ 3
    };
    let _never = async { //~ 3
        black_box(n); //~ miss
    };
    doubled //~ 3
}

/// After the `.await` it calls nothing that is measured.
pub async fn resumed(pause: impl Future) -> u32 {
    pause.await; //~ 4
    let mut sum = 0; //~ 4
    for n in 0..500_000 {
        sum += black_box(n & 1); //~ 2000000
    }
    sum //~ 4
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::panic::catch_unwind;
    use std::task::{Context, Poll, Waker};

    #[test]
    fn a_drop_comes_between() {
        assert!(catch_unwind(pattern).is_err() && catch_unwind(condition).is_err());
    }

    #[test]
    fn only_one_jump_leaves_the_function() {
        assert_eq!([0, 1, 2, 3].map(jumps), [0, 2, 4, 1]);
    }

    #[test]
    fn futures_go_on_in_new_threads() {
        let barrier = &std::sync::Barrier::new(4);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                let mut answers = [Poll::Pending, Poll::Ready(())].into_iter();
                let mut future = Box::pin(resumed(std::future::poll_fn(move |_| answers.next().unwrap())));
                let mut poll = move || future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
                assert!(poll().is_pending());
                scope.spawn(move || {
                    barrier.wait();
                    assert_eq!(poll(), Poll::Ready(250_000));
                });
            }
        });
    }
}
