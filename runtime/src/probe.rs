//! The probes, and the `__cover` module that holds a crate's counters.
//!
//! `hit!(n)` is the fast probe for ordinary functions. `__cover::hit(n)` is legal everywhere: in a
//! `const fn`, and in macros that expand in other crates. `docs/architecture.md` explains the forms.

use crate::format::meta;
use core::ops::ControlFlow;
use core::sync::atomic::{self, Ordering::Relaxed};
use core::task::Poll;

/// One counter.
#[cfg(not(cover_count))]
pub type Slot = atomic::AtomicU8;
/// One counter.
#[cfg(cover_count)]
pub type Slot = atomic::AtomicU64;

pub(crate) const WIDTH: usize = size_of::<Slot>();
pub(crate) const MODE: u8 = if cfg!(cover_count) { meta::MODE_COUNT } else { meta::MODE_SET };

/// A crate's shared counters. Where a file is mapped over them they own whole pages, of the
/// largest size that the architecture has.
#[derive(Debug)]
#[repr(C)]
#[cfg_attr(all(unix, any(target_arch = "x86_64", target_arch = "x86")), repr(align(4096)))]
#[cfg_attr(all(target_vendor = "apple", target_arch = "aarch64"), repr(align(16384)))]
#[cfg_attr(
    all(target_os = "linux", not(any(target_arch = "x86_64", target_arch = "x86"))),
    repr(align(65536))
)]
pub struct Slots<const N: usize>(pub [Slot; N]);

/// Counts a run in a slot that threads share. Testing a flag first keeps its cache line shared.
#[inline(always)]
pub fn count_shared(slot: &Slot) {
    #[cfg(cover_count)]
    slot.fetch_add(1, Relaxed);
    #[cfg(not(cover_count))]
    if slot.load(Relaxed) == 0 {
        slot.store(1, Relaxed);
    }
}

/// The value of a slot.
#[allow(clippy::useless_conversion, reason = "a slot is a u64 in count mode only")]
pub(crate) fn value_of(slot: &Slot) -> u64 {
    slot.load(Relaxed).into()
}

/// The operands of `?`.
pub trait Exits {
    /// Whether `?` returns early on this value.
    fn exits(&self) -> bool;
}

macro_rules! exits {
    ($(impl<$($name:ident),*> $type:ty => $pattern:pat,)*) => {$(
        impl<$($name),*> Exits for $type {
            #[inline(always)]
            fn exits(&self) -> bool {
                matches!(self, $pattern)
            }
        }
    )*};
}

exits! {
    impl<T> Option<T> => None,
    impl<T, E> Result<T, E> => Err(_),
    impl<B, C> ControlFlow<B, C> => ControlFlow::Break(_),
    impl<T, E> Poll<Result<T, E>> => Poll::Ready(Err(_)),
    impl<T, E> Poll<Option<Result<T, E>>> => Poll::Ready(Some(Err(_))),
}

/// Records a crate's metadata in its `__cover` module, and registers it. It is apart from
/// [`define`] so that an edit, which changes this, leaves the probes' code as it was.
#[doc(hidden)]
#[macro_export]
macro_rules! describe {
    ($blob:literal, [$($start:literal + $length:literal)*], $($field:ident: $value:expr,)*) => {
        // SAFETY: these slots are made for this crate, with the number that it is told.
        pub static CRATE: $crate::private::Crate = unsafe {
            $crate::private::Crate::new(
                $crate::private::Build {
                    blob: $crate::private::core::include_bytes!($blob),
                    slots: SLOT_COUNT,
                    extents: &[$($crate::format::live::Extent { start: $start, length: $length }),*],
                    set_thread_slots,
                    $($field: $value,)*
                },
                &raw const SLOTS as *const _,
            )
        };
        extern "C" fn register() {
            CRATE.register();
        }
        $crate::constructors!(register);
    };
}

/// Defines the counters and probes of a crate's `__cover` module.
#[doc(hidden)]
#[macro_export]
macro_rules! define {
    ($slots:literal) => {
        const SLOT_COUNT: usize = $slots;
        // SAFETY: slots are integers.
        pub static SLOTS: $crate::private::Slots<SLOT_COUNT> = unsafe { $crate::private::core::mem::zeroed() };
        $crate::define_thread_slots!();
        $crate::define_hit!();

        #[inline]
        pub fn tried<T: $crate::private::Exits>(value: T, went_on: usize) -> T {
            if T::exits(&value) {
                $crate::hit!(at went_on + 1);
            } else {
                $crate::hit!(at went_on);
            }
            value
        }

        pub trait Tried: $crate::private::Exits + Sized {
            #[inline]
            fn __cover_tried(self, went_on: usize) -> Self {
                tried(self, went_on)
            }
        }
        impl<T: $crate::private::Exits> Tried for T {}
    };
}

/// A crate's probe, for [`hit_at_run_time`].
pub trait Probe {
    /// Counts a run of `slot`.
    fn hit(slot: usize);
}

/// Does nothing at compile time, where a static cannot be touched.
#[cfg(cover_unstable)]
#[inline(always)]
pub const fn hit_at_run_time<P: Probe>(slot: usize) {
    const fn nothing(_: usize) {}
    core::intrinsics::const_eval_select((slot,), nothing, P::hit)
}

#[cfg(cover_unstable)]
#[doc(hidden)]
#[macro_export]
macro_rules! define_hit {
    () => {
        struct Own;
        impl $crate::private::Probe for Own {
            #[inline(always)]
            fn hit(slot: usize) {
                $crate::hit!(at slot);
            }
        }
        #[inline(always)]
        pub const fn hit(slot: usize) {
            $crate::private::hit_at_run_time::<Own>(slot)
        }
    };
}

#[cfg(not(cover_unstable))]
#[doc(hidden)]
#[macro_export]
macro_rules! define_hit {
    () => {
        #[inline(always)]
        pub fn hit(slot: usize) {
            $crate::hit!(at slot);
        }
    };
}

/// Exact counts come from a block of slots for each thread, whose address is in a thread-local.
#[cfg(all(cover_count, cover_unstable, any(target_os = "linux", target_os = "macos")))]
mod form {
    #[doc(hidden)]
    #[macro_export]
    #[allow_internal_unstable(thread_local)]
    macro_rules! define_thread_slots {
        () => {
            #[thread_local]
            pub static mut THREAD: usize = 0;
            fn set_thread_slots(address: usize) {
                // SAFETY: only this thread can name it, and no reference to it is ever made.
                unsafe { THREAD = address }
            }
        };
    }

    #[doc(hidden)]
    #[macro_export]
    #[allow(clippy::crate_in_macro_def, reason = "the counters are the calling crate's")]
    macro_rules! hit {
        (at $slot:expr) => { $crate::hit!(@ $slot, 0, $slot) };
        (@ $index:expr, $constant:literal, $slot:expr) => {
            // SAFETY: `THREAD` is 0 or this thread's slots, and the instrumenter names only slots
            // that the crate has.
            unsafe {
                if crate::__cover::THREAD == 0 {
                    $crate::private::count_without_block(&crate::__cover::CRATE, $slot)
                } else {
                    $crate::increment!(crate::__cover::THREAD, $index, $constant)
                }
            }
        };
        ($slot:literal) => { $crate::hit!(@ 0, $slot, $slot) };
    }

    /// One instruction cannot be split by a signal handler, and no other thread writes the slot,
    /// so it needs no `lock` prefix.
    #[cfg(target_arch = "x86_64")]
    #[doc(hidden)]
    #[macro_export]
    macro_rules! increment {
        ($base:expr, $index:expr, $constant:literal) => {
            $crate::private::core::arch::asm!(
                "inc qword ptr [{} + 8 * {}]",
                in(reg) $base + 8 * $index,
                const $constant,
                options(nomem, nostack),
            )
        };
    }

    #[cfg(not(target_arch = "x86_64"))]
    #[doc(hidden)]
    #[macro_export]
    macro_rules! increment {
        ($base:expr, $index:expr, $constant:literal) => {
            $crate::private::count_shared(&*($base as *const $crate::private::Slot).add($index + $constant))
        };
    }
}

#[cfg(not(all(cover_count, cover_unstable, any(target_os = "linux", target_os = "macos"))))]
mod form {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! define_thread_slots {
        () => {
            fn set_thread_slots(_: usize) {}
        };
    }

    #[cfg(cover_v1)]
    #[macro_export]
    macro_rules! hit {
        (at $slot:expr) => { unsafe { $crate::private::core::arch::asm!("cmp byte ptr [{0}], 0", "jne 2f", "mov byte ptr [{0}], 1", "2:", in(reg) &raw const crate::__cover::SLOTS as usize + $slot, options(nomem, nostack)) } };
        ($slot:literal) => { unsafe { $crate::private::core::arch::asm!("cmp byte ptr [{0}+{1}], 0", "jne 2f", "mov byte ptr [{0}+{1}], 1", "2:", in(reg) &raw const crate::__cover::SLOTS, const $slot, options(nomem, nostack)) } };
    }
    #[cfg(cover_v2)]
    #[macro_export]
    macro_rules! hit {
        (at $slot:expr) => { unsafe { $crate::private::core::arch::asm!("cmp byte ptr [{0}], 0", "jne 2f", "mov byte ptr [{0}], 1", "2:", in(reg) &raw const crate::__cover::SLOTS as usize + $slot, options(nomem, nostack)) } };
        ($slot:literal) => { unsafe { $crate::private::core::arch::asm!("cmp byte ptr [rip+{0}+{1}], 0", "jne 2f", "mov byte ptr [rip+{0}+{1}], 1", "2:", sym crate::__cover::SLOTS, const $slot, options(nomem, nostack)) } };
    }
    #[cfg(cover_v3)]
    #[macro_export]
    macro_rules! hit {
        (at $slot:expr) => { unsafe { let p = (&raw const crate::__cover::SLOTS as *mut u8).add($slot); if *p == 0 { *p = 1 } } };
        ($slot:literal) => { unsafe { if (*(&raw const crate::__cover::SLOTS as *mut [u8; $slot + 1]))[$slot] == 0 { (*(&raw const crate::__cover::SLOTS as *mut [u8; $slot + 1]))[$slot] = 1 } } };
    }
    #[cfg(cover_v4)]
    #[macro_export]
    macro_rules! hit {
        (at $slot:expr) => { $crate::private::count_shared(unsafe { &*(&raw const crate::__cover::SLOTS as *const $crate::private::Slot).add($slot) }) };
        ($slot:literal) => { $crate::private::count_shared(&crate::__cover::SLOTS.0[$slot]) };
    }
    #[cfg(cover_v5)]
    #[macro_export]
    macro_rules! hit {
        (at $slot:expr) => { unsafe { $crate::private::core::arch::asm!("cmp byte ptr [{0}], 0", "jne 2f", "mov byte ptr [{0}], 1", "2:", in(reg) &raw const crate::__cover::SLOTS as usize + $slot, options(nomem, nostack)) } };
        ($slot:literal) => { unsafe { $crate::private::core::arch::asm!("cmp byte ptr [rip+{0}+{1}], 0", "je 3f", "2:", ".subsection 1", "3: mov byte ptr [rip+{0}+{1}], 1", "jmp 2b", ".subsection 0", sym crate::__cover::SLOTS, const $slot, options(nomem, nostack)) } };
    }
    #[cfg(not(any(cover_v1, cover_v2, cover_v3, cover_v4, cover_v5)))]
    #[doc(hidden)]
    #[macro_export]
    #[allow(clippy::crate_in_macro_def, reason = "the counters are the calling crate's")]
    macro_rules! hit {
        (at $slot:expr) => { $crate::private::count_shared(crate::__cover::CRATE.slot($slot)) };
        ($slot:literal) => { $crate::hit!(at $slot) };
    }
}
