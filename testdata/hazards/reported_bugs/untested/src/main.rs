fn main() {
    untested::id(); //~ miss
}
