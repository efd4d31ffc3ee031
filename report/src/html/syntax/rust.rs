//! Colours for Rust, from the compiler's lexer.

use super::{Colour, Token};
use ra_ap_rustc_lexer::{FrontmatterAllowed, LiteralKind, TokenKind as Kind, tokenize};

pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut lexed = tokenize(text, FrontmatterAllowed::No);
    let (mut end, mut after_fn) = (0, false);
    while let Some(token) = lexed.next() {
        let start = end;
        end += token.len as usize;
        let rest = &text[end..];
        let colour = match token.kind {
            Kind::Whitespace => continue,
            Kind::LineComment { .. } | Kind::BlockComment { .. } => Some(Colour::Comment),
            Kind::Literal {
                kind: LiteralKind::Int { .. } | LiteralKind::Float { .. },
                ..
            } => Some(Colour::Number),
            Kind::Literal { .. } => Some(Colour::String),
            Kind::Lifetime { .. } | Kind::RawLifetime => Some(Colour::Meta),
            Kind::Ident | Kind::RawIdent if after_fn => Some(Colour::Definition),
            Kind::Ident if rest.starts_with('!') && !rest.starts_with("!=") => {
                end += lexed.next().map_or(0, |bang| bang.len as usize);
                Some(Colour::Meta)
            }
            Kind::Ident => word(&text[start..end]),
            Kind::Pound if rest.starts_with('[') || rest.starts_with("![") => {
                end += through_brackets(&mut lexed);
                Some(Colour::Meta)
            }
            _ => None,
        };
        after_fn = colour == Some(Colour::Keyword) && &text[start..end] == "fn";
        tokens.extend(colour.map(|colour| (start..end, colour)));
    }
    tokens
}

fn word(word: &str) -> Option<Colour> {
    match word {
        "as" | "async" | "await" | "break" | "const" | "continue" | "crate" | "dyn" | "else"
        | "enum" | "extern" | "false" | "fn" | "for" | "if" | "impl" | "in" | "let" | "loop"
        | "match" | "mod" | "move" | "mut" | "pub" | "ref" | "return" | "self" | "Self"
        | "static" | "struct" | "super" | "trait" | "true" | "type" | "unsafe" | "use"
        | "where" | "while" => Some(Colour::Keyword),
        "bool" | "char" | "str" | "f32" | "f64" | "i8" | "i16" | "i32" | "i64" | "i128"
        | "isize" | "u8" | "u16" | "u32" | "u64" | "u128" | "usize" => Some(Colour::Type),
        _ => word.starts_with(char::is_uppercase).then_some(Colour::Type),
    }
}

/// Takes tokens up to the `]` that closes the first `[`, and returns their length.
fn through_brackets(lexed: impl Iterator<Item = ra_ap_rustc_lexer::Token>) -> usize {
    let (mut length, mut depth) = (0, 0);
    for token in lexed {
        length += token.len as usize;
        match token.kind {
            Kind::OpenBracket => depth += 1,
            Kind::CloseBracket if depth == 1 => break,
            Kind::CloseBracket => depth -= 1,
            _ => {}
        }
    }
    length
}
