pub fn id() -> u8 {
    inner::one() //~ 1
}
