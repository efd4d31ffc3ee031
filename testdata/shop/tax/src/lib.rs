pub fn gross(net: u32) -> u32 {
    net + net / 5
}

pub fn rate() -> u32 {
    20
}

#[test]
fn rate_is_a_fifth() {
    assert_eq!(rate(), 20);
}
