//! A Rust file as tokens, of which doc comments are the only comments.

use cover_instrument::rewrite::Edition;
use md5::{Digest, Md5};
use ra_ap_parser::{LexedStr, SyntaxKind, T};
use std::ops::Range;

/// Identifies some tokens or bytes.
pub type Hash = u64;

pub fn finish(digest: Md5) -> Hash {
    u128::from_le_bytes(digest.finalize().into()) as Hash
}

pub struct Token<'a> {
    pub text: &'a str,
    pub is_doc: bool,
    /// Where it begins, as in [`covdata::Position`].
    pub line: u32,
    pub column: u32,
    /// For an opening bracket, the index of its partner; else the token's own index.
    pub last: usize,
}

pub struct Tokens<'a>(pub Vec<Token<'a>>);

impl<'a> Tokens<'a> {
    /// `text` has LF for line ends and no byte order mark.
    pub fn new(text: &'a str, edition: Edition) -> Self {
        let lexed = LexedStr::new(edition, text);
        let (mut tokens, mut open) = (Vec::<Token>::new(), Vec::new());
        let (mut line, mut line_start) = (1, 0);
        for index in 0..lexed.len() {
            let (kind, bytes, own) = (lexed.kind(index), lexed.text_range(index), tokens.len());
            let word = &text[bytes.clone()];
            match kind {
                T!['('] | T!['['] | T!['{'] => open.push(own),
                T![')'] | T![']'] | T!['}'] => {
                    open.pop().into_iter().for_each(|at| tokens[at].last = own)
                }
                _ => {}
            }
            let is_doc = kind == SyntaxKind::COMMENT
                && ["///", "//!", "/**", "/*!"]
                    .iter()
                    .any(|start| word.starts_with(start))
                && !word.starts_with("////");
            if is_doc || !kind.is_trivia() {
                tokens.push(Token {
                    text: word,
                    is_doc,
                    line,
                    column: (bytes.start - line_start) as u32 + 1,
                    last: own,
                });
            }
            for (offset, _) in word.match_indices('\n') {
                (line, line_start) = (line + 1, bytes.start + offset + 1);
            }
        }
        Self(tokens)
    }

    /// A token's text, or nothing past the end.
    pub fn word(&self, index: usize) -> &'a str {
        self.0.get(index).map_or("", |token| token.text)
    }

    pub fn words(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> {
        range.map(|index| self.word(index))
    }

    /// The index after the token tree that begins at `index`.
    pub fn after(&self, index: usize) -> usize {
        self.0.get(index).map_or(index, |token| token.last) + 1
    }

    /// The tokens between the bracket at `index` and its partner.
    pub fn inside(&self, index: usize) -> Range<usize> {
        index + 1..(self.after(index) - 1).max(index + 1)
    }

    /// The first token of each token tree in `range`.
    pub fn trees(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&index| Some(self.after(index)))
            .take_while(move |&index| index < range.end)
    }

    /// Ignores layout, except where the code asks where it is.
    pub fn hash(&self, indexes: impl IntoIterator<Item = usize>) -> Hash {
        let mut digest = Md5::new();
        for index in indexes {
            let token = &self.0[index];
            digest.update(token.text);
            digest.update([0xff]);
            if matches!(
                (token.text, self.word(index + 1)),
                ("line" | "column", "!") | ("caller", "(")
            ) {
                digest.update([token.line, token.column].map(u32::to_le_bytes).concat());
            }
        }
        finish(digest)
    }
}
