fn main() {
    assert_eq!(shared::double(1), 2);
}
