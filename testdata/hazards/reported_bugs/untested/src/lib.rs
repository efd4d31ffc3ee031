pub fn id() -> u8 {
    3 //~ miss
}
