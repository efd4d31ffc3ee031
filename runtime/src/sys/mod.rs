//! What differs between operating systems. Each back end offers the same names.
//!
//! Nothing here allocates, prints or panics. Failure is `None`, and the caller carries on without.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

use core::ptr::NonNull;

/// A path or the value of a variable; UTF-8 on Windows.
pub type Path = crate::text::Text<4096>;

/// A byte vector of fixed capacity, in memory that comes straight from the system.
pub struct Buffer {
    start: NonNull<u8>,
    length: usize,
    capacity: usize,
}

impl Buffer {
    pub fn new(capacity: usize) -> Option<Self> {
        Some(Self { start: map(capacity, None)?, length: 0, capacity })
    }

    /// Appends `bytes` if they fit.
    #[inline]
    pub fn append(&mut self, bytes: &[u8]) {
        if bytes.len() <= self.capacity - self.length {
            let at = self.length;
            self.length += bytes.len();
            self.bytes()[at..].copy_from_slice(bytes);
        }
    }

    #[inline]
    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the mapping is this buffer's alone, initialised, and at least that long.
        unsafe { core::slice::from_raw_parts_mut(self.start.as_ptr(), self.length) }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: it came from `map` without a file, and nothing borrows it any longer.
        unsafe { unmap(self.start, self.capacity) }
    }
}

/// Sixteen random bytes. If the system has none to give, the digest of what sets this moment apart.
pub fn random() -> [u8; 16] {
    let mut bytes = [0; 16];
    if fill_random(&mut bytes) {
        return bytes;
    }
    crate::digest::md5(&mut |out| {
        out.put(host().as_bytes());
        out.put_u64(now());
        out.put_u32(process_id());
        out.put_u64(&raw const bytes as u64);
    })
}
