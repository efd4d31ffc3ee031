//! Colours for Rust, from the lexer that the instrumenter's parser uses.

use super::{Colour, Token};
use ra_ap_parser::{Edition, LexedStr, SyntaxKind as Kind};

const PRIMITIVES: [&str; 17] = [
    "bool", "char", "str", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16",
    "u32", "u64", "u128", "usize",
];

pub fn tokens(text: &str) -> Vec<Token> {
    // The data does not say the edition. In this one `gen` is still a name, as it is in most code.
    let lexed = LexedStr::new(Edition::Edition2021, text);
    let mut tokens = Vec::new();
    let mut previous = Kind::EOF;
    let mut first = 0;
    while first < lexed.len() {
        let kind = lexed.kind(first);
        let (last, colour) = match attribute_end(&lexed, first).or(macro_end(&lexed, first)) {
            Some(last) => (last, Some(Colour::Meta)),
            None => (first, colour(kind, lexed.text(first), previous)),
        };
        if let Some(colour) = colour {
            tokens.push((lexed.text_start(first)..lexed.text_start(last + 1), colour));
        }
        if !kind.is_trivia() {
            previous = kind;
        }
        first = last + 1;
    }
    tokens
}

fn colour(kind: Kind, text: &str, previous: Kind) -> Option<Colour> {
    Some(match kind {
        Kind::COMMENT | Kind::SHEBANG | Kind::FRONTMATTER => Colour::Comment,
        Kind::INT_NUMBER | Kind::FLOAT_NUMBER => Colour::Number,
        Kind::LIFETIME_IDENT => Colour::Meta,
        Kind::IDENT if previous == Kind::FN_KW => Colour::Definition,
        Kind::IDENT if text.starts_with(char::is_uppercase) || PRIMITIVES.contains(&text) => {
            Colour::Type
        }
        _ if kind.is_literal() => Colour::String,
        _ if kind.is_strict_keyword(Edition::Edition2021) => Colour::Keyword,
        _ => return None,
    })
}

fn is(lexed: &LexedStr, index: usize, kind: Kind) -> bool {
    index < lexed.len() && lexed.kind(index) == kind
}

/// The `!` of a macro call whose name is the token `first`.
fn macro_end(lexed: &LexedStr, first: usize) -> Option<usize> {
    let is_call = is(lexed, first, Kind::IDENT)
        && is(lexed, first + 1, Kind::BANG)
        && !is(lexed, first + 2, Kind::EQ);
    is_call.then_some(first + 1)
}

/// The last token of an attribute that begins with the token `first`.
fn attribute_end(lexed: &LexedStr, first: usize) -> Option<usize> {
    if !is(lexed, first, Kind::POUND) {
        return None;
    }
    let open = first + 1 + usize::from(is(lexed, first + 1, Kind::BANG));
    if !is(lexed, open, Kind::L_BRACK) {
        return None;
    }
    let mut depth = 0;
    let close = (open..lexed.len()).find(|&index| {
        match lexed.kind(index) {
            Kind::L_BRACK => depth += 1,
            Kind::R_BRACK => depth -= 1,
            _ => {}
        }
        depth == 0
    });
    Some(close.unwrap_or(lexed.len() - 1))
}
