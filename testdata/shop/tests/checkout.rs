#[test]
fn small_orders_pay() {
    assert!(!shop::ships_free(false, 10, false));
}

#[test]
fn opens_at_nine() {
    assert!(shop::store::is_open(9));
    assert_eq!(shop::store::shelf::label(0), "sold out");
    #[cfg(feature = "audit")]
    assert_eq!(shop::audit(), "audited");
}
