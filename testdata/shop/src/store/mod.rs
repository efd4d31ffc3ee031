pub mod shelf;

pub fn is_open(hour: u32) -> bool {
    (9..17).contains(&hour)
}
