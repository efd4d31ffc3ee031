#[test]
fn express_costs_double() {
    assert_eq!(shipping::price(shipping::grams("2kg").unwrap(), true), 1800);
}
