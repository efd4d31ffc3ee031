//! Syntax colours: one linear pass over a file, while the report is written.

mod go;
mod rust;

use crate::model::Language;
use std::ops::Range;

/// What a token is drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Keyword,
    String,
    Number,
    Comment,
    Type,
    /// The name of a function where it is defined.
    Definition,
    /// A macro call, an attribute or a lifetime.
    Meta,
}

impl Colour {
    /// Its class in the style sheet. Pages hold thousands of them, so they are short.
    pub fn class(self) -> char {
        match self {
            Self::Keyword => 'k',
            Self::String => 's',
            Self::Number => 'n',
            Self::Comment => 'c',
            Self::Type => 't',
            Self::Definition => 'd',
            Self::Meta => 'a',
        }
    }
}

/// A range of bytes and its colour.
pub type Token = (Range<usize>, Colour);

/// The coloured tokens of `text`, in order and without overlap.
pub fn tokens(language: Language, text: &str) -> Vec<Token> {
    match language {
        Language::Go => go::tokens(text),
        Language::Rust => rust::tokens(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coloured(language: Language, text: &str) -> String {
        let words = tokens(language, text).into_iter();
        let words = words.map(|(range, colour)| format!("{}:{}", colour.class(), &text[range]));
        words.collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn rust() {
        assert_eq!(
            coloured(
                Language::Rust,
                r##"#[cfg(x = "]")] fn é<'a>(v: u8) -> Foo { m!(r#"fn "x"#, 'c', 1.5, v != 0) } /* /* */ */"##
            ),
            r##"a:#[cfg(x = "]")] | k:fn | d:é | a:'a | t:u8 | t:Foo | a:m! | s:r#"fn "x"# | s:'c' | n:1.5 | n:0 | c:/* /* */ */"##
        );
    }

    #[test]
    fn go() {
        assert_eq!(
            coloured(
                Language::Go,
                "func é(n int) { x1 := `a\n\\` + \"\\\"é\" // if\nreturn 0x1F /* / */ }"
            ),
            "k:func | d:é | t:int | s:`a\n\\` | s:\"\\\"é\" | c:// if | k:return | n:0x1F | c:/* / */"
        );
    }

    #[test]
    fn any_text_gives_ordered_ranges_on_character_boundaries() {
        let pieces = [
            "\"", "'", "`", "\\", "/*", "*/", "//", "\n", "é", "#", "[", "]", "!", "r", "1",
        ];
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..3000 {
            let text: String = (0..12).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            for language in [Language::Rust, Language::Go] {
                let mut end = 0;
                for (range, _) in tokens(language, &text) {
                    assert!(
                        range.start >= end && text.get(range.clone()).is_some(),
                        "{text:?}"
                    );
                    end = range.end;
                }
            }
        }
    }
}
