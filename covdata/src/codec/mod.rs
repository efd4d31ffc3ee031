//! Bytes to values and back, without I/O. `docs/format.md` describes each layout.

pub(crate) mod blob;
pub(crate) mod counters;
pub(crate) mod cursor;
mod extension;
pub(crate) mod hash;
pub(crate) mod live;
pub(crate) mod per_test;
pub(crate) mod records;
mod strings;

use cover_runtime::format::Output;

/// Lets the runtime's encoders append to `bytes`.
pub(crate) fn appender(bytes: &mut Vec<u8>) -> impl Output + '_ {
    |more: &[u8]| bytes.extend_from_slice(more)
}
