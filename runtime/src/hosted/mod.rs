//! Targets with files: what the loader, `fork`, threads and the program's own calls set off.

mod blocks;
mod files;
mod program;
mod settings;
mod shared;

use crate::constructors::register_all;
use crate::format::{Hash, Output};
use crate::probe::count_shared;
use crate::registry::{Crate, Crates};
use crate::{Error, sys};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr};
use program::Program;
use shared::Shared;

/// Seconds between snapshots where the counters cannot be mapped: the most that a kill can lose.
const SNAPSHOT_INTERVAL: u32 = 10;

/// The newest program. There are several only if a Rust `dylib` shares this copy of the runtime.
static PROGRAMS: AtomicPtr<Shared> = AtomicPtr::new(null_mut());
static SNAPSHOTS_STARTED: AtomicBool = AtomicBool::new(false);

fn programs() -> impl Iterator<Item = &'static Shared> {
    // SAFETY: it is null or was made from a `&'static Shared`.
    let newest = unsafe { PROGRAMS.load(Acquire).as_ref() };
    core::iter::successors(newest, |program| program.older)
}

/// Makes a program of the crates that have registered, and starts its first run.
pub extern "C" fn start() {
    let _errno = sys::KeepErrno::new();
    register_all();
    let crates = Crates::take_pending();
    let older = programs().next();
    let program = Program::new(crates, release_block);
    let Some(shared) = program.and_then(|program| Shared::new(program, older)) else { return };
    shared.lock().begin();
    let address = core::ptr::from_ref(shared).cast_mut();
    crates.for_each(|krate| krate.program.store(address.cast(), Release));
    PROGRAMS.store(address, Release);
    if older.is_none() {
        sys::on_fork(begin_in_child);
        sys::on_exit(finish);
    }
    start_snapshots();
}

/// Writes the counter files, when the process exits or this library is unloaded.
pub extern "C" fn finish() {
    let _errno = sys::KeepErrno::new();
    // A lock that stays taken belongs to code that this exit interrupted; the live file remains.
    for mut program in programs().filter_map(|shared| shared.lock_within(1000)) {
        program.finish();
    }
}

/// Counts a probe of a thread that has no block, and tries to give it one for the next.
#[cold]
pub extern "C" fn count_without_block(krate: &Crate, slot: usize) {
    count_shared(krate.slot(slot));
    // SAFETY: it is null or was made from a `&'static Shared`.
    let shared = unsafe { krate.program.load(Acquire).cast::<Shared>().as_ref() };
    // This may be a signal handler, so it must not wait.
    if let Some(mut program) = shared.and_then(|shared| shared.lock_within(0)) {
        let _errno = sys::KeepErrno::new();
        program.give_block();
    }
}

extern "C" fn release_block(block: usize) {
    for shared in programs() {
        shared.lock().release_block(block);
    }
}

/// A forked child would otherwise count into its parent's blocks and outlive its parent's file.
extern "C" fn begin_in_child() {
    let _errno = sys::KeepErrno::new();
    for shared in programs() {
        // SAFETY: the child has only this thread.
        unsafe { shared.lock_after_fork() }.begin_in_child();
    }
    SNAPSHOTS_STARTED.store(false, Relaxed);
    start_snapshots();
}

fn start_snapshots() {
    extern "C" fn run() {
        loop {
            sys::sleep_milliseconds(SNAPSHOT_INTERVAL * 1000);
            for shared in programs() {
                let mut program = shared.lock();
                if program.needs_snapshots() {
                    _ = program.snapshot();
                }
            }
        }
    }
    let needed = programs().any(|shared| shared.lock().needs_snapshots());
    if needed && !SNAPSHOTS_STARTED.swap(true, Relaxed) {
        sys::spawn(run);
    }
}

fn for_each_program(action: &mut dyn FnMut(&mut Program) -> Result<(), Error>) -> Result<(), Error> {
    programs().next().ok_or(Error::NotInstrumented)?;
    programs().try_for_each(|shared| action(&mut shared.lock()))
}

pub(crate) fn snapshot() -> Result<(), Error> {
    for_each_program(&mut Program::snapshot)
}

pub(crate) fn clear() -> Result<(), Error> {
    let cleared = for_each_program(&mut Program::clear);
    start_snapshots();
    cleared
}

pub(crate) fn write_programs(out: &mut dyn Output, run: Option<Hash>) -> Result<(), Error> {
    for_each_program(&mut |program| {
        program.write_archive(out, run);
        Ok(())
    })
}
