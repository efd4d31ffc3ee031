/// ```
/// assert_eq!(documented::id(), 2);
/// ```
pub fn id() -> u8 {
    2 //~ 1
}
