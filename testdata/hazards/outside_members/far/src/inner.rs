pub fn two() -> u8 {
    2 //~ 1
}
