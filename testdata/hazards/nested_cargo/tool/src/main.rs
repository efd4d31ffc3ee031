fn main() {
    println!("42"); //~ miss
}
