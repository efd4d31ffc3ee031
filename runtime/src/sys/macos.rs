//! macOS.

use super::Path;
use super::unix::{File, text_at};
use crate::format::live::Origin;
use core::ffi::{c_char, c_int, c_ulong};

pub(super) type Offset = i64;
pub(super) type Mode = u16;
pub(super) type PthreadKey = c_ulong;

pub(super) const O_CREAT: c_int = 0x200;
pub(super) const O_EXCL: c_int = 0x800;
pub(super) const O_CLOEXEC: c_int = 0x1000000;
pub(super) const MAP_ANONYMOUS: c_int = 0x1000;
pub(super) const SIG_SETMASK: c_int = 3;
/// `RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE`
pub(super) const RTLD_PIN: c_int = 1 | 0x10 | 0x80;

/// A lock ends with its last descriptor.
pub const MAPPING_HOLDS_LOCK: bool = false;

unsafe extern "C" {
    #[link_name = "__error"]
    pub(super) safe fn errno() -> *mut c_int;
    safe fn atexit(run: extern "C" fn()) -> c_int;
    #[cfg_attr(target_arch = "x86_64", link_name = "fstat$INODE64")]
    fn fstat(file: c_int, status: &mut [u64; 18]) -> c_int;
    fn getentropy(bytes: *mut u8, size: usize) -> c_int;
    safe fn getprogname() -> *const c_char;
    safe fn issetugid() -> c_int;
    safe fn pthread_is_threaded_np() -> c_int;
}

impl File {
    /// Extends the file with zeros that are backed by disk space.
    pub fn allocate(&self, offset: usize, length: usize) -> Option<()> {
        self.write_zeros(offset, length)
    }

    /// APFS copies on write, so a full disk can fail a store to space that was reserved.
    pub fn is_safe_to_map(&self) -> bool {
        false
    }

    pub fn origin(&self) -> Origin {
        let mut status = [0; 18];
        // SAFETY: `struct stat` is 144 bytes, with the inode at 8 and the birth time at 80.
        unsafe { fstat(self.0, &mut status) };
        let created = status[10].wrapping_mul(1_000_000_000).wrapping_add(status[11]);
        Origin { inode: status[1], created }
    }
}

pub fn executable() -> Path {
    // SAFETY: it is null or a C string that lasts as long as the process.
    unsafe { text_at(getprogname()) }
}

pub fn is_privileged() -> bool {
    issetugid() != 0
}

/// Errs towards no: the system says whether a thread was ever started.
pub fn is_only_thread() -> bool {
    pthread_is_threaded_np() == 0
}

pub(super) fn fill_random(bytes: &mut [u8; 16]) -> bool {
    // SAFETY: the pointer and length are the array's.
    unsafe { getentropy(bytes.as_mut_ptr(), bytes.len()) == 0 }
}

pub fn on_exit(run: extern "C" fn()) {
    atexit(run);
}
