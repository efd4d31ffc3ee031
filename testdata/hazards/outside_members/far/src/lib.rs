mod inner;
pub use inner::two;

pub fn file() -> &'static str {
    file!() //~ hit
}
