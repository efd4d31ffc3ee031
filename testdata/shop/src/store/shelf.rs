pub fn label(stock: u32) -> &'static str {
    match stock {
        0 => "sold out",
        1..10 => "few left",
        _ => "in stock",
    }
}
