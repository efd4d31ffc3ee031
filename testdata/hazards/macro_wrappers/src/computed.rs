pub mod child;

pub fn id() -> u8 {
    3 //~ 1
}
