use proc_macro::TokenStream;

fn text() -> String {
    format!("{}", 6) //~ 1
}

#[proc_macro]
pub fn six(_: TokenStream) -> TokenStream {
    assert_eq!(shared::double(shared::only_for_macros()), 6);
    text().parse().unwrap()
}

#[test]
fn own_test() {
    assert_eq!(text(), "6");
}
