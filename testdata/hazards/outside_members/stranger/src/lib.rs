#![deny(warnings)]
pub fn through() -> u8 {
    base::three!() //~ none
}
