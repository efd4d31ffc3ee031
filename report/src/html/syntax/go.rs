//! Colours for Go.

use super::{Colour, Token};

const KEYWORDS: &str = "break case chan const continue default defer else fallthrough false for \
    func go goto if import interface iota map nil package range return select struct switch true \
    type var";
const TYPES: &str = "any bool byte comparable complex64 complex128 error float32 float64 int int8 \
    int16 int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr";

pub fn tokens(text: &str) -> Vec<Token> {
    let words: std::collections::HashMap<&str, Colour> = (KEYWORDS.split(' '))
        .map(|word| (word, Colour::Keyword))
        .chain(TYPES.split(' ').map(|word| (word, Colour::Type)))
        .collect();
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let (length, colour) = match first {
            '/' if rest.starts_with("//") => {
                (rest.find('\n').unwrap_or(rest.len()), Some(Colour::Comment))
            }
            '/' if rest.starts_with("/*") => (through(rest, 2, "*/"), Some(Colour::Comment)),
            '`' => (through(rest, 1, "`"), Some(Colour::String)),
            '"' | '\'' => (quoted(rest, first), Some(Colour::String)),
            '0'..='9' => (run(rest, |c| is_word(c) || c == '.'), Some(Colour::Number)),
            _ if is_word(first) => {
                let length = run(rest, is_word);
                let defined = text[..start]
                    .ends_with("func ")
                    .then_some(Colour::Definition);
                (length, words.get(&rest[..length]).copied().or(defined))
            }
            _ => (first.len_utf8(), None),
        };
        tokens.extend(colour.map(|colour| (start..start + length, colour)));
        start += length;
    }
    tokens
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The length of the characters at the start of `text` that `accept` takes.
fn run(text: &str, accept: impl Fn(char) -> bool) -> usize {
    text.find(|character| !accept(character))
        .unwrap_or(text.len())
}

/// The length of `text` through the first `close` after its `open` opening bytes.
fn through(text: &str, open: usize, close: &str) -> usize {
    text[open..]
        .find(close)
        .map_or(text.len(), |at| open + at + close.len())
}

/// The length of the literal that `text` starts with. One left open ends with its line.
fn quoted(text: &str, quote: char) -> usize {
    let mut escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        if character == '\n' {
            return at;
        }
        if character == quote && !escaped {
            return at + 1;
        }
        escaped = character == '\\' && !escaped;
    }
    text.len()
}
