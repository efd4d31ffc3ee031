//! A `no_std` WebAssembly module that hands its counters to its host.
#![no_std]

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    fn sink(bytes: *const u8, length: usize);
}

#[unsafe(no_mangle)]
pub extern "C" fn sign(n: i32) -> i32 {
    if n < 0 { //~ 3 branches 2/2
        return -1; //~ 1
    }
    if n == 0 { //~ 2 branches 1/2
        return 0; //~ miss
    }
    1 //~ 2
}

/// `run` is a random number that the host chose for this instance.
#[unsafe(no_mangle)]
pub extern "C" fn write_coverage(run: u64) -> bool {
    cover_runtime::write_run_to(run.into(), |bytes| unsafe { sink(bytes.as_ptr(), bytes.len()) }).is_ok()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable() //~ miss
}
