pub fn id() -> u8 {
    5 //~ 1
}
