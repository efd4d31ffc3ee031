/// Instantiated in the program, but counted in this library.
pub fn generic<T: Copy>(value: T) -> T {
    value //~ 1
}

pub fn unused() -> u8 {
    0 //~ miss
}
