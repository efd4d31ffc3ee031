//! A small crate whose tests leave something to find.

use std::num::ParseIntError;

/// The price in cents of sending a parcel.
///
/// ```
/// assert_eq!(shipping::price(500, false), 400);
/// ```
pub const fn price(grams: u32, express: bool) -> u32 {
    let base = match grams {
        0..=1000 => 400,
        1001..=10_000 => 900,
        _ => 2500,
    };
    if express && grams <= 10_000 {
        return base * 2;
    }
    base
}

/// Reads a weight such as `2kg` or `350g`.
pub fn grams(text: &str) -> Result<u32, ParseIntError> {
    if let Some(kilograms) = text.strip_suffix("kg") {
        return Ok(kilograms.parse::<u32>()? * 1000);
    }
    text.trim_end_matches('g').parse()
}

/// Whether customs must see the parcel.
pub fn needs_declaration(country: &str, value: u32) -> bool {
    country != "home" && value > 4500
}
