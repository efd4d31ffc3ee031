fn main() {
    println!("{}", shop::price(100, Some(10)));
    println!("{}", shop::store::shelf::label(3));
}
