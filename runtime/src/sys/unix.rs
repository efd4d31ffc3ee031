//! The POSIX calls that Linux and macOS share.

use super::{O_CLOEXEC, O_CREAT, O_EXCL, MAP_ANONYMOUS, Mode, Offset, Path, PthreadKey, errno};
use crate::text::Text;
use core::ffi::{CStr, c_char, c_int, c_long, c_ulong, c_void};
use core::ptr::{NonNull, null, null_mut};

const O_RDWR: c_int = 2;
const PROT_READ_WRITE: c_int = 1 | 2;
const MAP_SHARED: c_int = 1;
const MAP_PRIVATE: c_int = 2;
const MAP_FIXED: c_int = 0x10;
const LOCK_EX_NB: c_int = 2 | 4;
const RLIMIT_FSIZE: c_int = 1;
const CLOCK_REALTIME: c_int = 0;
const EINTR: c_int = 4;

unsafe extern "C" {
    fn access(path: *const u8, mode: c_int) -> c_int;
    fn clock_gettime(clock: c_int, time: &mut [c_long; 2]) -> c_int;
    fn close(file: c_int) -> c_int;
    fn dladdr(code: extern "C" fn(), info: &mut [*const c_char; 4]) -> c_int;
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    safe fn flock(file: c_int, operation: c_int) -> c_int;
    fn getcwd(buffer: *mut u8, size: usize) -> *const c_char;
    fn getenv(name: *const c_char) -> *const c_char;
    fn gethostname(buffer: *mut u8, size: usize) -> c_int;
    safe fn getpagesize() -> c_int;
    safe fn getpid() -> c_int;
    fn getrlimit(resource: c_int, limits: &mut [Offset; 2]) -> c_int;
    fn mkdir(path: *const u8, mode: Mode) -> c_int;
    fn mmap(at: *mut u8, size: usize, protection: c_int, flags: c_int, file: c_int, offset: Offset) -> *mut u8;
    fn munmap(at: *mut u8, size: usize) -> c_int;
    fn open(path: *const u8, flags: c_int, ...) -> c_int;
    safe fn pthread_atfork(before: Option<extern "C" fn()>, parent: Option<extern "C" fn()>, child: extern "C" fn()) -> c_int;
    fn pthread_create(thread: &mut c_ulong, attributes: *const c_void, run: extern "C" fn(usize) -> usize, argument: usize) -> c_int;
    fn pthread_getspecific(key: PthreadKey) -> usize;
    fn pthread_key_create(key: &mut PthreadKey, destructor: extern "C" fn(usize)) -> c_int;
    fn pthread_key_delete(key: PthreadKey) -> c_int;
    fn pthread_setspecific(key: PthreadKey, value: usize) -> c_int;
    fn pthread_sigmask(how: c_int, new: &[u64; 16], old: *mut [u64; 16]) -> c_int;
    fn pwrite(file: c_int, bytes: *const u8, size: usize, offset: Offset) -> isize;
    #[link_name = "rename"]
    fn c_rename(from: *const u8, to: *const u8) -> c_int;
    safe fn sleep(seconds: u32) -> u32;
    fn unlink(path: *const u8) -> c_int;
    safe fn usleep(microseconds: u32) -> c_int;
    fn write(file: c_int, bytes: *const u8, size: usize) -> isize;
}

/// Restores `errno` when dropped, since the program may be about to read it.
pub struct KeepErrno(c_int);

impl KeepErrno {
    pub fn new() -> Self {
        // SAFETY: the C library gives each thread a valid location.
        Self(unsafe { *errno() })
    }
}

impl Drop for KeepErrno {
    fn drop(&mut self) {
        // SAFETY: as in `new`.
        unsafe { *errno() = self.0 }
    }
}

pub struct File(pub(super) c_int);

impl File {
    pub fn create(path: &Path) -> Option<Self> {
        Self::open_with(path, O_RDWR | O_CREAT | O_EXCL)
    }

    pub fn open(path: &Path) -> Option<Self> {
        Self::open_with(path, O_RDWR)
    }

    #[cfg(target_os = "linux")]
    pub(super) fn open_to_read(path: &Path) -> Option<Self> {
        Self::open_with(path, 0)
    }

    fn open_with(path: &Path, flags: c_int) -> Option<Self> {
        // SAFETY: the path ends in a NUL.
        let file = unsafe { open(path.terminated()?.as_ptr(), O_CLOEXEC | flags, 0o666) };
        (file >= 0).then(|| Self(file))
    }

    pub fn lock(&self) -> bool {
        flock(self.0, LOCK_EX_NB) == 0
    }

    pub fn write_at(&self, mut bytes: &[u8], mut offset: usize) -> Option<()> {
        may_grow_to(offset + bytes.len())?;
        while !bytes.is_empty() {
            // SAFETY: the pointer and length are a slice's.
            let written = unsafe { pwrite(self.0, bytes.as_ptr(), bytes.len(), offset as Offset) };
            if written > 0 {
                bytes = bytes.get(written as usize..)?;
                offset += written as usize;
            } else if written == 0 || KeepErrno::new().0 != EINTR {
                return None;
            }
        }
        Some(())
    }

    /// Reserves space by the one means that every file system has.
    pub(super) fn write_zeros(&self, offset: usize, length: usize) -> Option<()> {
        let zeros = super::map(length, None)?;
        // SAFETY: the mapping is that long, and is unmapped after its last use.
        unsafe {
            let written = self.write_at(core::slice::from_raw_parts(zeros.as_ptr(), length), offset);
            unmap(zeros, length);
            written
        }
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: the descriptor is ours.
        unsafe { close(self.0) };
    }
}

/// A file that passes the process's size limit would kill it with `SIGXFSZ`.
pub(super) fn may_grow_to(length: usize) -> Option<()> {
    let mut limits = [-1; 2];
    // SAFETY: an `rlimit` is two integers of the size of an offset.
    unsafe { getrlimit(RLIMIT_FSIZE, &mut limits) };
    (limits[0] < 0 || length as u64 <= limits[0] as u64).then_some(())
}

pub fn exists(path: &Path) -> bool {
    // SAFETY: the path ends in a NUL.
    path.terminated().is_some_and(|path| unsafe { access(path.as_ptr(), 0) } == 0)
}

pub fn create_directory(path: &Path) {
    // SAFETY: the path ends in a NUL.
    path.terminated().map(|path| unsafe { mkdir(path.as_ptr(), 0o777) });
}

pub fn remove(path: &Path) {
    // SAFETY: the path ends in a NUL.
    path.terminated().map(|path| unsafe { unlink(path.as_ptr()) });
}

pub fn rename(from: &Path, to: &Path) -> Option<()> {
    // SAFETY: both paths end in a NUL.
    (unsafe { c_rename(from.terminated()?.as_ptr(), to.terminated()?.as_ptr()) } == 0).then_some(())
}

pub fn absolute(path: Path) -> Path {
    let mut buffer = [0; 4096];
    // SAFETY: the size is the buffer's, and the result is null or a C string within it.
    let current = || unsafe { text_at(getcwd(buffer.as_mut_ptr(), buffer.len())) };
    match (!path.as_bytes().starts_with(b"/") && path.terminated().is_some()).then(current) {
        Some(mut current) if !current.as_bytes().is_empty() => current.add("/").add(path.as_bytes()).clone(),
        _ => path,
    }
}

/// # Safety
///
/// `text` is null or a C string.
pub(super) unsafe fn text_at(text: *const c_char) -> Path {
    // SAFETY: by the caller's promise.
    Path::of(if text.is_null() { b"" } else { unsafe { CStr::from_ptr(text) }.to_bytes() })
}

/// The value of an environment variable; empty if it is not set.
pub fn variable(name: &CStr) -> Path {
    // SAFETY: `getenv` returns null or a C string, which is copied at once.
    unsafe { text_at(getenv(name.as_ptr())) }
}

pub fn host() -> Text<256> {
    let mut buffer = [0; 256];
    // SAFETY: the size leaves the last NUL in place.
    unsafe { gethostname(buffer.as_mut_ptr(), buffer.len() - 1) };
    Text::of(buffer.split(|&byte| byte == 0).next().unwrap_or_default())
}

pub fn process_id() -> u32 {
    getpid() as u32
}

/// Unix nanoseconds.
pub fn now() -> u64 {
    let mut time = [0; 2];
    // SAFETY: a `timespec` is two longs.
    unsafe { clock_gettime(CLOCK_REALTIME, &mut time) };
    (time[0] as u64).wrapping_mul(1_000_000_000).wrapping_add(time[1] as u64)
}

pub fn page_size() -> usize {
    getpagesize() as usize
}

/// Maps part of a file, or zeros, at a new address.
pub fn map(length: usize, source: Option<(&File, usize)>) -> Option<NonNull<u8>> {
    // SAFETY: without `MAP_FIXED` no existing memory is touched.
    unsafe { map_with(null_mut(), length, 0, source) }
}

/// Replaces memory with part of a file, or with zeros, and returns its address.
///
/// # Safety
///
/// The range is whole pages that hold only atomics.
pub unsafe fn map_over(at: NonNull<u8>, length: usize, source: Option<(&File, usize)>) -> Option<NonNull<u8>> {
    // SAFETY: to an atomic, the new content is a store by another thread.
    unsafe { map_with(at.as_ptr(), length, MAP_FIXED, source) }
}

unsafe fn map_with(at: *mut u8, length: usize, flags: c_int, source: Option<(&File, usize)>) -> Option<NonNull<u8>> {
    let (sharing, file, offset) = match source {
        Some((file, offset)) => (MAP_SHARED, file.0, offset as Offset),
        None => (MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
    };
    // SAFETY: the caller answers for the address and flags.
    let start = unsafe { mmap(at, length, PROT_READ_WRITE, flags | sharing, file, offset) };
    NonNull::new(start).filter(|_| start as isize != -1)
}

/// # Safety
///
/// The range came from [`map`] and is not used again.
pub unsafe fn unmap(at: NonNull<u8>, length: usize) {
    // SAFETY: by the caller's promise.
    unsafe { munmap(at.as_ptr(), length) };
}

/// A number for each thread, with a call when a thread ends while its number is not 0.
pub struct ThreadKey(PthreadKey);

impl ThreadKey {
    pub fn new(on_thread_exit: extern "C" fn(usize)) -> Option<Self> {
        let mut key = 0;
        // SAFETY: the destructor takes a pointer-sized value.
        (unsafe { pthread_key_create(&mut key, on_thread_exit) } == 0).then(|| Self(key))
    }

    pub fn get(&self) -> usize {
        // SAFETY: the key is valid until it is dropped.
        unsafe { pthread_getspecific(self.0) }
    }

    pub fn set(&self, value: usize) {
        // SAFETY: the key is valid until it is dropped.
        unsafe { pthread_setspecific(self.0, value) };
    }
}

impl Drop for ThreadKey {
    fn drop(&mut self) {
        // SAFETY: the key is valid, and is not used again.
        unsafe { pthread_key_delete(self.0) };
    }
}

pub fn on_fork(in_child: extern "C" fn()) {
    pthread_atfork(None, None, in_child);
}

/// Stops `dlclose` from unmapping the library that holds `code`.
fn keep_loaded(code: extern "C" fn()) {
    let mut info = [null(); 4];
    // SAFETY: a `Dl_info` is four pointers, the first to the library's path.
    unsafe {
        if dladdr(code, &mut info) != 0 {
            dlopen(info[0], super::RTLD_PIN);
        }
    }
}

/// Starts a thread that never ends and takes none of the program's signals.
pub fn spawn(run: extern "C" fn()) {
    extern "C" fn enter(run: usize) -> usize {
        // SAFETY: the argument was made from such a function, below.
        unsafe { core::mem::transmute::<usize, extern "C" fn()>(run)() };
        0
    }
    keep_loaded(run);
    let mut before = [0; 16];
    // SAFETY: the arrays are as large as any `sigset_t`, and the new thread inherits the full mask.
    unsafe {
        pthread_sigmask(super::SIG_SETMASK, &[u64::MAX; 16], &mut before);
        pthread_create(&mut 0, null(), enter, run as usize);
        pthread_sigmask(super::SIG_SETMASK, &before, null_mut());
    }
}

pub fn sleep_milliseconds(duration: u32) {
    if duration >= 1000 {
        sleep(duration / 1000);
    }
    usleep(duration % 1000 * 1000);
}

pub fn warn(line: &[u8]) {
    // SAFETY: the pointer and length are a slice's.
    unsafe { write(2, line.as_ptr(), line.len()) };
}
