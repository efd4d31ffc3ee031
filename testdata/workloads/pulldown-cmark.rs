fn work(round: usize) -> usize {
    let section = format!(
        "# Title {round}\n\nSome *emphasis*, **strong** text, `code` and a [link](http://a.example/{round} \"t\").\n\n\
         - one\n- two\n  1. nested &amp; escaped \\*\n\n> quote\n> more\n\n```rust\nfn main() {{}}\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n"
    );
    let (text, mut html) = (section.repeat(40), String::new());
    pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new_ext(&text, pulldown_cmark::Options::all()));
    html.len()
}
const ROUNDS: usize = 1000;
