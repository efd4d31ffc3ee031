//! Targets without files: the counters stay in memory until the program hands them to a sink.

use crate::constructors::register_all;
use crate::format::args::{self, Arg};
use crate::format::{Hash, Output};
use crate::probe::{count_shared, value_of};
use crate::registry::{Crate, Crates};
use crate::text::Text;
use crate::{Error, archive};
use core::sync::atomic::Ordering::Relaxed;

/// There is nothing to open.
pub extern "C" fn start() {}

/// There is nothing to close.
pub extern "C" fn finish() {}

/// Threads have no blocks of their own here.
pub extern "C" fn count_without_block(krate: &Crate, slot: usize) {
    count_shared(krate.slot(slot));
}

fn crates() -> Result<Crates, Error> {
    register_all();
    Crates::pending().next().map(|_| Crates::pending()).ok_or(Error::NotInstrumented)
}

pub(crate) fn snapshot() -> Result<(), Error> {
    crates().and(Err(Error::NoDirectory))
}

pub(crate) fn clear() -> Result<(), Error> {
    for krate in crates()? {
        (0..krate.build.slots).for_each(|slot| krate.slot(slot).store(0, Relaxed));
    }
    Ok(())
}

pub(crate) fn write_programs(out: &mut dyn Output, run: Option<Hash>) -> Result<(), Error> {
    let crates = crates()?;
    let run = run.ok_or(Error::NoRunId)?;
    let mut id = Text::<33>::new();
    id.add_hex(&run);
    let commit = crates.map(|krate| krate.build.commit).max().unwrap_or_default();
    let args: [Arg; 2] =
        [(args::RUN_ID.as_bytes(), id.as_bytes()), (args::COMMIT.as_bytes(), commit.as_bytes())];
    let args = &args[..if commit.is_empty() { 1 } else { 2 }];
    archive::write_program(out, crates, &run, args, 1, &|krate, _, slot| value_of(krate.slot(slot)));
    Ok(())
}
