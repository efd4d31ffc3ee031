//! Shares a program between threads, with a lock that signal handlers can try and `fork` can break.

use super::program::Program;
use crate::sys;
use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub struct Shared {
    pub older: Option<&'static Shared>,
    locked: AtomicBool,
    program: UnsafeCell<Program>,
}

pub struct Guard<'a>(&'a Shared);

impl Shared {
    /// Moves `program` to memory of its own, which is never freed.
    pub fn new(program: Program, older: Option<&'static Shared>) -> Option<&'static Self> {
        let place = sys::map(size_of::<Self>(), None)?.cast::<Self>();
        // SAFETY: the mapping is new, large enough and aligned to a page.
        unsafe {
            place.write(Self { older, locked: AtomicBool::new(false), program: program.into() });
            Some(place.as_ref())
        }
    }

    pub fn lock(&self) -> Guard<'_> {
        loop {
            if let Some(guard) = self.lock_within(u32::MAX) {
                return guard;
            }
        }
    }

    /// Gives up after about that many milliseconds.
    pub fn lock_within(&self, milliseconds: u32) -> Option<Guard<'_>> {
        let mut waited = 0;
        while self.locked.compare_exchange(false, true, Acquire, Relaxed).is_err() {
            if waited == milliseconds {
                return None;
            }
            sys::sleep_milliseconds(1);
            waited += 1;
        }
        Some(Guard(self))
    }

    /// Takes the lock from a thread that `fork` left behind.
    ///
    /// # Safety
    ///
    /// No other thread exists.
    pub unsafe fn lock_after_fork(&self) -> Guard<'_> {
        self.locked.store(true, Relaxed);
        Guard(self)
    }
}

impl Deref for Guard<'_> {
    type Target = Program;

    fn deref(&self) -> &Program {
        // SAFETY: the guard holds the lock.
        unsafe { &*self.0.program.get() }
    }
}

impl DerefMut for Guard<'_> {
    fn deref_mut(&mut self) -> &mut Program {
        // SAFETY: the guard holds the lock.
        unsafe { &mut *self.0.program.get() }
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.0.locked.store(false, Release);
    }
}
