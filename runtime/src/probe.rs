//! The `__cover` module that holds a crate's counters and probes.
//!
//! `hit!(n)` is the fast probe for ordinary functions. `__cover::hit(n)` is legal everywhere: in a
//! `const fn`, and in macros that expand in other crates. `forms.rs` has what they expand to.

use crate::format::meta;
use core::cell::Cell;
use core::mem::ManuallyDrop;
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
pub(crate) const MODE: u8 = if cfg!(cover_count) {
    meta::MODE_COUNT
} else {
    meta::MODE_SET
};

/// A crate's shared counters. Where a file is mapped over them they own whole pages, of the
/// largest size that the architecture has.
#[derive(Debug)]
#[repr(C)]
#[cfg_attr(
    all(unix, any(target_arch = "x86_64", target_arch = "x86")),
    repr(align(4096))
)]
#[cfg_attr(
    all(target_vendor = "apple", target_arch = "aarch64"),
    repr(align(16384))
)]
#[cfg_attr(
    all(
        target_os = "linux",
        not(any(target_arch = "x86_64", target_arch = "x86"))
    ),
    repr(align(65536))
)]
pub struct Slots<const N: usize>(pub [Slot; N]);

/// Where a thread's own slots for one crate are. Probes read this as a field of a union, because a
/// debug build would make a call of `Cell::get`, and check the pointer to a `static mut` each time.
#[repr(C)]
pub union ThreadSlots {
    /// The address of the first, or 0 if it has none.
    pub address: usize,
    cell: ManuallyDrop<Cell<usize>>,
}

impl ThreadSlots {
    /// Those of a new thread.
    pub const fn none() -> Self {
        Self { address: 0 }
    }

    /// Changes the address.
    pub fn set(&self, address: usize) {
        // SAFETY: both fields are one `usize`, and no reference to `address` is ever made.
        unsafe { self.cell.set(address) }
    }
}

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
#[allow(
    clippy::useless_conversion,
    reason = "a slot is a u64 in count mode only"
)]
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
            #[allow(clippy::redundant_pattern_matching, reason = "a call is slow without optimisation")]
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
        pub static SLOTS: $crate::private::Slots<SLOT_COUNT> =
            unsafe { $crate::private::core::mem::zeroed() };
        $crate::define_thread_slots!();
        $crate::define_hit!();

        #[inline]
        pub fn tried<T: $crate::private::Exits>(value: T, went_on: usize) -> T {
            $crate::count_outcome!(value, went_on)
        }

        pub trait Tried: $crate::private::Exits + $crate::private::core::marker::Sized {
            #[inline]
            fn __cover_tried(self, went_on: usize) -> Self {
                $crate::count_outcome!(self, went_on)
            }
        }
        impl<T: $crate::private::Exits> Tried for T {}
    };
}

/// Counts what `?` will do with a value, and gives it back. As a function this would be a second
/// call and a second move in a debug build.
#[doc(hidden)]
#[macro_export]
macro_rules! count_outcome {
    ($value:ident, $went_on:ident) => {{
        if $crate::private::Exits::exits(&$value) {
            $crate::hit!(at $went_on + 1);
        } else {
            $crate::hit!(at $went_on);
        }
        $value
    }};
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
