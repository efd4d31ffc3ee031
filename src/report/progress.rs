//! Says on a terminal what a long step is doing.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// A step that ends sooner shows nothing.
const TICK: Duration = Duration::from_millis(500);

/// Runs `step`, which must print nothing, under a status line that is gone when it ends.
pub fn show<T>(status: impl Fn() -> String + Send, step: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return step();
    }
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let (start, mut width) = (Instant::now(), 0);
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let line = format!("{} ({} s)", status(), start.elapsed().as_secs());
                width = width.max(line.len());
                eprint!("\r{line:width$}");
            }
            if width > 0 {
                eprint!("\r{:width$}\r", "");
            }
        });
        let _running = running;
        step()
    })
}
