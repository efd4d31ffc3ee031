//! What `hit!(slot)` expands to, for each mode and machine. `hit!(at slot)` takes a variable, and
//! `hit!(first slot)` begins a function, closure or `async` block.
//!
//! Assembly is used where we have it, because an unoptimised build makes it three instructions and
//! an optimised one inlines around it as if it were one. It is sound where a `static mut` is not:
//! Rust code sees the slots only as atomics, and to those the assembly is one more writer, like
//! another process on the same mapping. That is also why it may say `nomem`.
//!
//! Slot numbers go into the template with `concat!`. As `const` operands they would make the
//! compile time of a function grow with the square of its probes.

/// Keeps the items that follow the first predicate that holds.
macro_rules! first_of {
    ($test:meta => { $($item:item)* } $($rest:tt)*) => {
        $(#[cfg($test)] #[doc(hidden)] #[macro_export] $item)*
        #[cfg(not($test))]
        first_of! { $($rest)* }
    };
    () => {};
}

first_of! {
    all(cover_count, cover_unstable, any(target_os = "linux", target_os = "macos")) => {
        // Exact counts come from a block of slots for each thread.
        #[allow_internal_unstable(thread_local)]
        macro_rules! define_thread_slots {
            () => {
                #[thread_local]
                pub static THREAD: $crate::private::ThreadSlots = $crate::private::ThreadSlots::none();
                fn set_thread_slots(address: usize) {
                    THREAD.set(address)
                }
            };
        }
        // SAFETY: the address is 0 or that of this thread's slots, and the instrumenter names only
        // slots that the crate has.
        macro_rules! hit {
            ($slot:literal) => { unsafe { $crate::count_later!($slot) } };
            (first $slot:literal) => { unsafe { $crate::count_or_take_block!($slot, $slot) } };
            (at $slot:expr) => { unsafe { $crate::count_or_take_block!($slot, at $slot) } };
        }
        macro_rules! count_or_take_block {
            ($slot:expr, $($place:tt)*) => {
                match crate::__cover::THREAD.address {
                    0 => $crate::private::count_without_block(&crate::__cover::CRATE, $slot),
                    __cover_block => $crate::increment!(__cover_block, $($place)*),
                }
            };
        }
    }
    all(not(cover_count), target_os = "linux", target_arch = "x86_64", target_pointer_width = "64") => {
        macro_rules! define_thread_slots {
            () => { fn set_thread_slots(_: usize) {} };
        }
        // The store is kept after the function, so that a set flag costs one branch that is not
        // taken. The slots start on a page, so their address ends in a zero byte; comparing with
        // that register rather than with 0 lets the processor fuse the two instructions.
        //
        // SAFETY: the instrumenter names only slots that the crate has; see the module.
        macro_rules! hit {
            (at $slot:expr) => {
                unsafe {
                    $crate::private::asm!(
                        "cmp byte ptr [{0}+{1}],{0:l}\nje 3f\n2:\n.subsection 1\n3:mov byte ptr [{0}+{1}],1\njmp 2b\n.previous",
                        in(reg) &raw const crate::__cover::SLOTS,
                        in(reg) $slot,
                        options(nomem, nostack),
                    )
                }
            };
            ($(first)? $slot:literal) => {
                unsafe {
                    $crate::private::asm!(
                        $crate::private::concat!(
                            "cmp byte ptr [{0}+", $slot, "],{0:l}\nje 3f\n2:\n",
                            ".subsection 1\n3:mov byte ptr [{0}+", $slot, "],1\njmp 2b\n.previous"
                        ),
                        in(reg) &raw const crate::__cover::SLOTS,
                        options(nomem, nostack),
                    )
                }
            };
        }
    }
    all(not(cover_count), unix, target_arch = "aarch64") => {
        macro_rules! define_thread_slots {
            () => { fn set_thread_slots(_: usize) {} };
        }
        macro_rules! hit {
            (at $slot:expr) => {
                // SAFETY: the address is that of a slot; see the module.
                unsafe {
                    $crate::private::asm!(
                        "ldrb {1:w}, [{0}]\ncbnz {1:w}, 2f\nmov {1:w}, #1\nstrb {1:w}, [{0}]\n2:",
                        in(reg) &raw const crate::__cover::SLOTS.0[$slot],
                        out(reg) _,
                        options(nomem, nostack, preserves_flags),
                    )
                }
            };
            ($(first)? $slot:literal) => { $crate::hit!(at $slot) };
        }
    }
    all() => {
        macro_rules! define_thread_slots {
            () => { fn set_thread_slots(_: usize) {} };
        }
        macro_rules! hit {
            (at $slot:expr) => { $crate::private::count_shared(crate::__cover::CRATE.slot($slot)) };
            ($(first)? $slot:literal) => { $crate::hit!(at $slot) };
        }
    }
}

first_of! {
    all(target_os = "linux", target_arch = "x86_64") => {
        // A call here would cost every probe a stack slot and two jumps without optimisation, and
        // its function registers with it. So a thread that has no block adds to the shared slots,
        // until it comes to a probe that can take one. The register is 0 again afterwards.
        macro_rules! count_later {
            ($slot:literal) => {
                $crate::private::asm!(
                    $crate::private::concat!(
                        "test {0},{0}\nje 3f\ninc qword ptr [{0}+8*", $slot, "]\n2:\n",
                        ".subsection 1\n3:mov {0},qword ptr [rip+{1}@GOTPCREL]\n",
                        "lock inc qword ptr [{0}+8*", $slot, "]\nxor {0},{0}\njmp 2b\n.previous"
                    ),
                    in(reg) crate::__cover::THREAD.address,
                    sym crate::__cover::SLOTS,
                    options(nomem, nostack),
                )
            };
        }
    }
    all() => {
        macro_rules! count_later {
            ($slot:literal) => { $crate::count_or_take_block!($slot, $slot) };
        }
    }
}

first_of! {
    target_arch = "x86_64" => {
        // A signal handler cannot split one instruction, and no other thread writes the slot, so
        // it needs no `lock` prefix.
        macro_rules! increment {
            ($block:expr, at $slot:expr) => {
                $crate::private::asm!("inc qword ptr [{}+8*{}]", in(reg) $block, in(reg) $slot, options(nomem, nostack))
            };
            ($block:expr, $slot:literal) => {
                $crate::private::asm!(
                    $crate::private::concat!("inc qword ptr [{}+8*", $slot, "]"),
                    in(reg) $block,
                    options(nomem, nostack),
                )
            };
        }
    }
    all() => {
        macro_rules! increment {
            ($block:expr, at $slot:expr) => {
                $crate::private::count_shared(&*($block as *const $crate::private::Slot).add($slot))
            };
            ($block:expr, $slot:literal) => { $crate::increment!($block, at $slot) };
        }
    }
}
