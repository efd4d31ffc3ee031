//! Counts stay exact when a signal interrupts a probe, and when threads come and go.
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

extern "C" {
    fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
    fn pthread_self() -> usize;
    fn pthread_kill(thread: usize, number: i32) -> i32;
}

const SIGALRM: i32 = 14;
static HANDLED: AtomicU32 = AtomicU32::new(0);

pub fn step() {
    std::hint::black_box(()); //~ 1002000
}

extern "C" fn handler(_: i32) {
    step(); //~ 2000
    HANDLED.fetch_add(1, SeqCst); //~ 2000
}

pub fn short_lived() {
    std::hint::black_box(()); //~ 1600
}

#[test]
fn interrupted() {
    let thread = unsafe {
        signal(SIGALRM, handler);
        pthread_self()
    };
    let sender = std::thread::spawn(move || {
        for sent in 1..=2000 {
            unsafe { pthread_kill(thread, SIGALRM) };
            while HANDLED.load(SeqCst) < sent {
                std::thread::yield_now();
            }
        }
    });
    (0..1_000_000).for_each(|_| step());
    sender.join().unwrap();
}

#[test]
fn more_threads_than_blocks() {
    (0..1000).for_each(|_| std::thread::spawn(short_lived).join().unwrap());
    let barrier = std::sync::Barrier::new(600);
    std::thread::scope(|scope| {
        for _ in 0..600 {
            scope.spawn(|| (short_lived(), barrier.wait()));
        }
    });
}
