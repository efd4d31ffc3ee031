//! Windows. A view cannot replace part of an image, so probes reach their slots through a pointer.

use super::Path;
use crate::format::live::Origin;
use crate::text::Text;
use core::ffi::{CStr, c_int};
use core::ptr::{NonNull, null, null_mut};

type Handle = isize;
type Wide = [u16; 4096];

const INVALID: Handle = -1;
const GENERIC_READ_WRITE: u32 = 0xc000_0000;
const SHARE_READ_WRITE_DELETE: u32 = 7;
const CREATE_NEW: u32 = 1;
const OPEN_EXISTING: u32 = 3;
const PAGE_READWRITE: u32 = 4;
const FILE_MAP_WRITE: u32 = 2;
const MOVEFILE_REPLACE_EXISTING: u32 = 1;
const FILE_REMOTE_PROTOCOL_INFO: c_int = 13;
const MODULE_PIN_FROM_ADDRESS: u32 = 1 | 4;
const STD_ERROR_HANDLE: u32 = -12i32 as u32;
/// From 1601 to 1970, in the system's units of 100 ns.
const UNIX_EPOCH: u64 = 116_444_736_000_000_000;

/// There is no lock: see [`File::lock`].
pub const MAPPING_HOLDS_LOCK: bool = true;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn CloseHandle(handle: Handle) -> c_int;
    fn CreateDirectoryW(path: &Wide, security: *const u8) -> c_int;
    fn CreateFileMappingW(file: Handle, security: *const u8, protection: u32, high: u32, low: u32, name: *const u16) -> Handle;
    fn CreateFileW(path: &Wide, access: u32, share: u32, security: *const u8, how: u32, flags: u32, template: Handle) -> Handle;
    fn CreateThread(security: *const u8, stack: usize, run: extern "system" fn(usize) -> u32, argument: usize, flags: u32, id: *mut u32) -> Handle;
    fn DeleteFileW(path: &Wide) -> c_int;
    fn GetComputerNameW(name: &mut Wide, size: &mut u32) -> c_int;
    safe fn GetCurrentProcessId() -> u32;
    fn GetEnvironmentVariableW(name: &Wide, value: &mut Wide, size: u32) -> u32;
    fn GetFileAttributesW(path: &Wide) -> u32;
    fn GetFileInformationByHandleEx(file: Handle, class: c_int, info: &mut [u64; 24], size: u32) -> c_int;
    fn GetFullPathNameW(path: &Wide, size: u32, full: &mut Wide, name: *mut *mut u16) -> u32;
    safe fn GetLastError() -> u32;
    fn GetModuleFileNameW(module: Handle, path: &mut Wide, size: u32) -> u32;
    fn GetModuleHandleExW(flags: u32, address: usize, module: &mut Handle) -> c_int;
    safe fn GetStdHandle(which: u32) -> Handle;
    safe fn GetSystemTimePreciseAsFileTime(time: &mut u64);
    fn MapViewOfFile(mapping: Handle, access: u32, high: u32, low: u32, size: usize) -> *mut u8;
    fn MoveFileExW(from: &Wide, to: &Wide, flags: u32) -> c_int;
    safe fn SetEndOfFile(file: Handle) -> c_int;
    fn SetFilePointerEx(file: Handle, distance: i64, position: *mut i64, from: u32) -> c_int;
    safe fn SetLastError(error: u32);
    safe fn Sleep(milliseconds: u32);
    fn UnmapViewOfFile(view: *mut u8) -> c_int;
    fn WriteFile(file: Handle, bytes: *const u8, size: u32, written: &mut u32, overlapped: *const u8) -> c_int;
}

#[link(name = "advapi32")]
unsafe extern "system" {
    #[link_name = "SystemFunction036"]
    fn RtlGenRandom(bytes: *mut u8, size: u32) -> u8;
}

unsafe extern "C" {
    safe fn atexit(run: extern "C" fn()) -> c_int;
}

/// UTF-16 that ends in a NUL; it is never longer than the UTF-8 that it comes from.
fn wide(path: &Path) -> Option<Wide> {
    let mut wide = [0; 4096];
    let text = core::str::from_utf8(path.terminated()?).ok()?;
    let units = text.encode_utf16().map(|unit| if unit == b'/'.into() { b'\\'.into() } else { unit });
    wide.iter_mut().zip(units).for_each(|(place, unit)| *place = unit);
    Some(wide)
}

/// The text that `fill` puts in a buffer of the given size.
fn narrow<const N: usize>(fill: impl FnOnce(&mut Wide, u32)) -> Text<N> {
    let (mut wide, mut text) = ([0; 4096], Text::new());
    fill(&mut wide, 4095);
    for character in char::decode_utf16(wide.into_iter().take_while(|&unit| unit != 0)).flatten() {
        text.add(character.encode_utf8(&mut [0; 4]));
    }
    text
}

/// Restores the thread's last error when dropped, since the program may be about to read it.
pub struct KeepErrno(u32);

impl KeepErrno {
    pub fn new() -> Self {
        Self(GetLastError())
    }
}

impl Drop for KeepErrno {
    fn drop(&mut self) {
        SetLastError(self.0);
    }
}

pub struct File(Handle);

impl File {
    pub fn create(path: &Path) -> Option<Self> {
        Self::open_with(path, CREATE_NEW)
    }

    pub fn open(path: &Path) -> Option<Self> {
        Self::open_with(path, OPEN_EXISTING)
    }

    fn open_with(path: &Path, how: u32) -> Option<Self> {
        // SAFETY: the path ends in a NUL.
        let file = unsafe { CreateFileW(&wide(path)?, GENERIC_READ_WRITE, SHARE_READ_WRITE_DELETE, null(), how, 0, 0) };
        (file != INVALID).then(|| Self(file))
    }

    /// Locks here would keep readers out, so live files are read where they lie and never sealed.
    pub fn lock(&self) -> bool {
        false
    }

    pub fn origin(&self) -> Origin {
        Origin::default()
    }

    fn seek(&self, offset: usize) -> Option<()> {
        // SAFETY: the new position is not asked for.
        (unsafe { SetFilePointerEx(self.0, offset as i64, null_mut(), 0) } != 0).then_some(())
    }

    pub fn write_at(&self, bytes: &[u8], offset: usize) -> Option<()> {
        self.seek(offset)?;
        write_all(self.0, bytes)
    }

    /// Extends the file with zeros that are backed by disk space.
    pub fn allocate(&self, offset: usize, length: usize) -> Option<()> {
        self.seek(offset + length)?;
        (SetEndOfFile(self.0) != 0).then_some(())
    }

    /// Only a file on the network has a remote protocol.
    pub fn is_safe_to_map(&self) -> bool {
        // SAFETY: the size is the array's.
        unsafe { GetFileInformationByHandleEx(self.0, FILE_REMOTE_PROTOCOL_INFO, &mut [0; 24], 192) == 0 }
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: the handle is ours.
        unsafe { CloseHandle(self.0) };
    }
}

fn write_all(file: Handle, bytes: &[u8]) -> Option<()> {
    let (size, mut written) = (u32::try_from(bytes.len()).ok()?, 0);
    // SAFETY: the pointer and size are a slice's.
    let succeeded = unsafe { WriteFile(file, bytes.as_ptr(), size, &mut written, null()) } != 0;
    (succeeded && written == size).then_some(())
}

pub fn exists(path: &Path) -> bool {
    // SAFETY: the path ends in a NUL.
    wide(path).is_some_and(|path| unsafe { GetFileAttributesW(&path) } != u32::MAX)
}

pub fn create_directory(path: &Path) {
    // SAFETY: the path ends in a NUL.
    wide(path).map(|path| unsafe { CreateDirectoryW(&path, null()) });
}

pub fn remove(path: &Path) {
    // SAFETY: the path ends in a NUL.
    wide(path).map(|path| unsafe { DeleteFileW(&path) });
}

pub fn rename(from: &Path, to: &Path) -> Option<()> {
    // SAFETY: both paths end in a NUL.
    (unsafe { MoveFileExW(&wide(from)?, &wide(to)?, MOVEFILE_REPLACE_EXISTING) } != 0).then_some(())
}

pub fn absolute(path: Path) -> Path {
    let Some(relative) = wide(&path) else { return path };
    // SAFETY: the path ends in a NUL, and the size is within the buffer.
    narrow(|full, size| _ = unsafe { GetFullPathNameW(&relative, size, full, null_mut()) })
}

/// The value of an environment variable; empty if it is not set.
pub fn variable(name: &CStr) -> Path {
    let Some(name) = wide(&Path::of(name.to_bytes())) else { return Path::new() };
    // SAFETY: the name ends in a NUL, and the size is within the buffer.
    narrow(|value, size| _ = unsafe { GetEnvironmentVariableW(&name, value, size) })
}

pub fn executable() -> Path {
    // SAFETY: the size is within the buffer.
    narrow(|path, size| _ = unsafe { GetModuleFileNameW(0, path, size) })
}

pub fn host() -> Text<256> {
    // SAFETY: the size is within the buffer.
    narrow(|name, mut size| _ = unsafe { GetComputerNameW(name, &mut size) })
}

pub fn process_id() -> u32 {
    GetCurrentProcessId()
}

/// Unix nanoseconds.
pub fn now() -> u64 {
    let mut time = 0;
    GetSystemTimePreciseAsFileTime(&mut time);
    time.saturating_sub(UNIX_EPOCH).saturating_mul(100)
}

/// Views start at multiples of the allocation granularity.
pub fn page_size() -> usize {
    65536
}

/// Maps part of a file, or zeros, at a new address.
pub fn map(length: usize, source: Option<(&File, usize)>) -> Option<NonNull<u8>> {
    let (file, offset) = source.map_or((INVALID, 0), |(file, offset)| (file.0, offset as u64));
    let end = offset + length as u64;
    // SAFETY: a view takes a new address, and keeps its mapping alive after the handle is closed.
    unsafe {
        let mapping = CreateFileMappingW(file, null(), PAGE_READWRITE, (end >> 32) as u32, end as u32, null());
        if mapping == 0 {
            return None;
        }
        let view = MapViewOfFile(mapping, FILE_MAP_WRITE, (offset >> 32) as u32, offset as u32, length);
        CloseHandle(mapping);
        NonNull::new(view)
    }
}

/// Maps a replacement at a new address. The old memory stays, as a probe may be about to use it.
///
/// # Safety
///
/// Nothing is required here; the other systems replace the range itself.
pub unsafe fn map_over(_: NonNull<u8>, length: usize, source: Option<(&File, usize)>) -> Option<NonNull<u8>> {
    map(length, source)
}

/// # Safety
///
/// The range came from [`map`] and is not used again.
pub unsafe fn unmap(at: NonNull<u8>, _: usize) {
    // SAFETY: by the caller's promise.
    unsafe { UnmapViewOfFile(at.as_ptr()) };
}

/// Threads share atomic counters here, so there is never a key.
pub enum ThreadKey {}

impl ThreadKey {
    pub fn new(_: extern "C" fn(usize)) -> Option<Self> {
        None
    }

    pub fn get(&self) -> usize {
        match *self {}
    }

    pub fn set(&self, _: usize) {
        match *self {}
    }
}

/// Windows has no set-uid programs.
pub fn is_privileged() -> bool {
    false
}

/// The system starts threads of its own, so this cannot be known.
pub fn is_only_thread() -> bool {
    false
}

pub(super) fn fill_random(bytes: &mut [u8; 16]) -> bool {
    // SAFETY: the pointer and size are the array's.
    unsafe { RtlGenRandom(bytes.as_mut_ptr(), 16) != 0 }
}

/// Windows has no `fork`.
pub fn on_fork(_: extern "C" fn()) {}

pub fn on_exit(run: extern "C" fn()) {
    atexit(run);
}

/// Starts a thread that never ends, and so keeps this library loaded.
pub fn spawn(run: extern "C" fn()) {
    extern "system" fn enter(run: usize) -> u32 {
        // SAFETY: the argument was made from such a function, below.
        unsafe { core::mem::transmute::<usize, extern "C" fn()>(run)() };
        0
    }
    // SAFETY: the address is in this module, and the thread's handle is ours to close.
    unsafe {
        GetModuleHandleExW(MODULE_PIN_FROM_ADDRESS, run as usize, &mut 0);
        CloseHandle(CreateThread(null(), 0, enter, run as usize, 0, null_mut()));
    }
}

pub fn sleep_milliseconds(duration: u32) {
    Sleep(duration);
}

pub fn warn(line: &[u8]) {
    write_all(GetStdHandle(STD_ERROR_HANDLE), line);
}
