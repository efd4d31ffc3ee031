//! Linux, with glibc or musl.

use super::unix::{File, may_grow_to, text_at};
use super::Path;
use crate::format::live::Origin;
use core::ffi::{CStr, c_char, c_int, c_long, c_uint, c_ulong};

#[cfg(target_env = "musl")]
pub(super) type Offset = i64;
#[cfg(not(target_env = "musl"))]
pub(super) type Offset = c_long;
pub(super) type Mode = u32;
pub(super) type PthreadKey = c_uint;

pub(super) const O_CREAT: c_int = 0o100;
pub(super) const O_EXCL: c_int = 0o200;
pub(super) const O_CLOEXEC: c_int = 0o2000000;
pub(super) const MAP_ANONYMOUS: c_int = 0x20;
pub(super) const SIG_SETMASK: c_int = 2;
/// `RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE`
pub(super) const RTLD_PIN: c_int = 1 | 4 | 0x1000;
const AT_SECURE: c_ulong = 23;
const AT_EXECFN: c_ulong = 31;
const AT_FDCWD: c_long = -100;
const AT_EMPTY_PATH: c_long = 0x1000;
const STATX_NLINK: u32 = 0x4;
const STATX_INO: u32 = 0x100;
const STATX_BTIME: u32 = 0x800;
const GRND_NONBLOCK: c_long = 1;
const EOPNOTSUPP: c_int = 95;

/// The numbers of `statx` and `getrandom`, which older C libraries do not wrap.
const SYSTEM_CALLS: (c_long, c_long) = if cfg!(target_arch = "x86_64") {
    (332, 318)
} else if cfg!(target_arch = "x86") {
    (383, 355)
} else if cfg!(target_arch = "arm") {
    (397, 384)
} else {
    (291, 278)
};

/// File systems that write in place, so that space reserved once is there for every later store:
/// ext2 to ext4, XFS, tmpfs, ramfs, and overlayfs, which is taken to lie on one of those.
const WRITES_IN_PLACE: [u32; 5] = [0xef53, 0x58465342, 0x01021994, 0x858458f6, 0x794c7630];

/// A mapping keeps the open file, and so its lock. The program sees no descriptor of ours.
pub const MAPPING_HOLDS_LOCK: bool = true;

unsafe extern "C" {
    #[link_name = "__errno_location"]
    pub(super) safe fn errno() -> *mut c_int;
    safe fn fallocate(file: c_int, mode: c_int, offset: Offset, length: Offset) -> c_int;
    fn fstatfs(file: c_int, info: &mut [c_ulong; 32]) -> c_int;
    safe fn getauxval(key: c_ulong) -> c_ulong;
    fn read(file: c_int, bytes: *mut u8, size: usize) -> isize;
    fn syscall(number: c_long, ...) -> c_long;
}

/// The fields of `struct statx` that we read.
#[derive(Default)]
#[repr(C)]
struct Status {
    mask: u32,
    _before_links: [u32; 3],
    links: u32,
    _before_inode: [u32; 3],
    inode: u64,
    _before_birth: [u64; 5],
    birth_seconds: u64,
    birth_nanoseconds: u32,
    _rest: [u64; 20],
}

fn status(directory: c_long, path: &CStr, mask: u32) -> Status {
    let mut status = Status::default();
    // SAFETY: the path is a C string, and `Status` has the 256 bytes that the kernel fills.
    unsafe { syscall(SYSTEM_CALLS.0, directory, path.as_ptr(), AT_EMPTY_PATH, mask, &raw mut status) };
    status
}

impl File {
    /// Extends the file with zeros that are backed by disk space.
    pub fn allocate(&self, offset: usize, length: usize) -> Option<()> {
        may_grow_to(offset + length)?;
        match fallocate(self.0, 0, offset as Offset, length as Offset) {
            0 => Some(()),
            // SAFETY: the C library gives each thread a valid location.
            _ if unsafe { *errno() } == EOPNOTSUPP => self.write_zeros(offset, length),
            _ => None,
        }
    }

    pub fn is_safe_to_map(&self) -> bool {
        let mut info = [0; 32];
        // SAFETY: the array is larger than `struct statfs`, whose first field is the type.
        unsafe { fstatfs(self.0, &mut info) };
        WRITES_IN_PLACE.contains(&(info[0] as u32))
    }

    pub fn origin(&self) -> Origin {
        let status = status(self.0.into(), c"", STATX_INO | STATX_BTIME);
        let created = status.birth_seconds.wrapping_mul(1_000_000_000);
        let created = created.wrapping_add(status.birth_nanoseconds.into());
        Origin { inode: status.inode, created: if status.mask & STATX_BTIME == 0 { 0 } else { created } }
    }
}

pub fn executable() -> Path {
    // SAFETY: the kernel puts null or a C string there, and it lasts as long as the process.
    unsafe { text_at(getauxval(AT_EXECFN) as *const c_char) }
}

pub fn is_privileged() -> bool {
    getauxval(AT_SECURE) != 0
}

/// The directory has two links of its own and one for each thread.
pub fn is_only_thread() -> bool {
    status(AT_FDCWD, c"/proc/self/task", STATX_NLINK).links == 3
}

pub(super) fn fill_random(bytes: &mut [u8; 16]) -> bool {
    // SAFETY: the pointer and length are the array's.
    unsafe { syscall(SYSTEM_CALLS.1, bytes.as_mut_ptr(), bytes.len(), GRND_NONBLOCK) == 16 }
}

/// Each crate has a `.fini_array` entry instead, which runs later than `atexit` handlers do.
pub fn on_exit(_: extern "C" fn()) {}

/// A variable of the nearest ancestor that has `RUSTCOVERDIR`, for a child of a test that cleared
/// the environment. Nothing else of theirs is kept.
pub fn variable_of_ancestor(name: &CStr) -> Path {
    let mut process = Path::of(b"self");
    for _ in 0..16 {
        process = entry(&process, "status", b'\n', b"PPid:", b'\t');
        if !entry(&process, "environ", 0, b"RUSTCOVERDIR", b'=').as_bytes().is_empty() {
            return entry(&process, "environ", 0, name.to_bytes(), b'=');
        }
    }
    Path::new()
}

/// The value after `key` and `sign` in a process's file, whose entries each have an `end`.
fn entry(process: &Path, file: &str, end: u8, key: &[u8], sign: u8) -> Path {
    let (mut value, mut chunk, mut matched) = (Path::new(), [0; 1024], Some(0));
    let Some(file) = File::open_to_read(Path::of(b"/proc/").add(process.as_bytes()).add("/").add(file)) else { return value };
    // SAFETY: the pointer and length are the array's.
    while let length @ 1.. = unsafe { read(file.0, chunk.as_mut_ptr(), chunk.len()) } {
        for &byte in chunk.iter().take(length as usize) {
            match matched {
                Some(count) if count > key.len() && byte == end => return value,
                Some(count) if count > key.len() => _ = value.add([byte]),
                _ if byte == end => matched = Some(0),
                _ => matched = matched.filter(|&count| byte == *key.get(count).unwrap_or(&sign)).map(|count| count + 1),
            }
        }
    }
    value
}
