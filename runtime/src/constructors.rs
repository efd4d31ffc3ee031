//! How each object format gets every crate registered before the program's own code runs.

/// Defines a static that makes the loader call `$function`.
#[doc(hidden)]
#[macro_export]
macro_rules! in_section {
    ($section:literal, $name:ident, $function:expr) => {
        #[used]
        #[unsafe(link_section = $section)]
        static $name: extern "C" fn() = $function;
    };
}

/// Low numbers run first at the start and last at the end, so the program's own constructors and
/// destructors are counted. WebAssembly's linker calls them on entry to each export.
#[cfg(any(target_os = "linux", target_family = "wasm"))]
#[doc(hidden)]
#[macro_export]
macro_rules! constructors {
    ($register:ident) => {
        $crate::in_section!(".init_array.00001", REGISTER, $register);
        $crate::in_section!(".init_array.00002", START, $crate::private::start);
        #[cfg(target_os = "linux")]
        $crate::in_section!(".fini_array.00001", FINISH, $crate::private::finish);
    };
}

/// The C runtime calls these sections in alphabetical order.
#[cfg(windows)]
#[doc(hidden)]
#[macro_export]
macro_rules! constructors {
    ($register:ident) => {
        $crate::in_section!(".CRT$XCB", REGISTER, $register);
        $crate::in_section!(".CRT$XCC", START, $crate::private::start);
    };
}

/// Mach-O constructors have no priority, so the first to run registers every crate.
#[cfg(target_vendor = "apple")]
#[doc(hidden)]
#[macro_export]
macro_rules! constructors {
    ($register:ident) => {
        $crate::in_section!(
            "__DATA,__rustcover,regular,no_dead_strip",
            REGISTER,
            $register
        );
        $crate::in_section!("__DATA,__mod_init_func", START, $crate::private::start);
    };
}

/// Firmware runs no constructors, so crates register when the counters are first asked for.
#[cfg(not(any(
    target_os = "linux",
    target_family = "wasm",
    windows,
    target_vendor = "apple"
)))]
#[doc(hidden)]
#[macro_export]
macro_rules! constructors {
    ($register:ident) => {
        $crate::in_section!("rustcover", REGISTER, $register);
    };
}

/// Registers the crates of this image, where no constructor has.
pub fn register_all() {
    #[cfg(all(
        cover_injected,
        not(any(target_os = "linux", target_family = "wasm", windows))
    ))]
    {
        unsafe extern "C" {
            #[cfg_attr(
                target_vendor = "apple",
                link_name = "\x01section$start$__DATA$__rustcover"
            )]
            static __start_rustcover: extern "C" fn();
            #[cfg_attr(
                target_vendor = "apple",
                link_name = "\x01section$end$__DATA$__rustcover"
            )]
            static __stop_rustcover: extern "C" fn();
        }
        let mut entry = &raw const __start_rustcover;
        while entry < &raw const __stop_rustcover {
            // SAFETY: the linker puts these two symbols around the entries of `constructors!`.
            unsafe { entry.read_volatile()() };
            entry = entry.wrapping_add(1);
        }
    }
}
