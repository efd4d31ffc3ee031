pub fn double(n: u8) -> u8 {
    n * 2 //~ 1
}

pub fn only_for_macros() -> u8 {
    3 //~ miss
}
