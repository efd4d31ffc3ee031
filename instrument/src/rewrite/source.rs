//! A file's text with its lines and tokens.

use covdata::{Position, Span};
use ra_ap_parser::{Edition, LexedStr, SyntaxKind, T};
use std::ops::Range;

/// A range of bytes.
pub(super) type Bytes = Range<usize>;
/// A range of token indexes.
pub(super) type Tokens = Range<usize>;

/// Anything but white space or a comment. Each punctuation character is a token of its own.
pub(super) struct Token {
    pub kind: SyntaxKind,
    pub bytes: Bytes,
    /// For an opening bracket, the index of its partner; else the token's own index.
    pub last: usize,
}

pub(super) struct Source {
    /// Without a byte order mark and with LF for CRLF, which is how rustc reads it too.
    pub text: String,
    pub tokens: Vec<Token>,
    pub comments: Vec<Bytes>,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(text: &str, edition: Edition) -> Self {
        let text = text
            .strip_prefix('\u{feff}')
            .unwrap_or(text)
            .replace("\r\n", "\n");
        let lexed = LexedStr::new(edition, &text);
        let (mut tokens, mut comments) = (Vec::<Token>::new(), Vec::new());
        let mut open = Vec::new();
        for index in 0..lexed.len() {
            let (kind, bytes, own) = (lexed.kind(index), lexed.text_range(index), tokens.len());
            match kind {
                SyntaxKind::WHITESPACE | SyntaxKind::SHEBANG => continue,
                SyntaxKind::COMMENT => {
                    comments.push(bytes);
                    continue;
                }
                T!['('] | T!['['] | T!['{'] => open.push(own),
                T![')'] | T![']'] | T!['}'] => {
                    open.pop().into_iter().for_each(|at| tokens[at].last = own)
                }
                _ => {}
            }
            tokens.push(Token {
                kind,
                bytes,
                last: own,
            });
        }
        let after_newlines = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = [0].into_iter().chain(after_newlines).collect();
        Self {
            text,
            tokens,
            comments,
            line_starts,
        }
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    pub fn span(&self, bytes: &Bytes) -> Span {
        let position = |offset| {
            let line = self.line(offset);
            Position {
                line,
                column: (offset - self.line_starts[line as usize - 1]) as u32 + 1,
            }
        };
        Span {
            start: position(bytes.start),
            end: position(bytes.end),
        }
    }

    /// The index of the first token that starts at or after `offset`.
    pub fn token_at(&self, offset: usize) -> usize {
        self.tokens
            .partition_point(|token| token.bytes.start < offset)
    }

    pub fn tokens_in(&self, bytes: &Bytes) -> Tokens {
        self.token_at(bytes.start)..self.token_at(bytes.end)
    }

    /// The bytes from the first of `tokens` to the last.
    pub fn bytes_of(&self, tokens: &Tokens) -> Bytes {
        let start = self
            .tokens
            .get(tokens.start)
            .map_or(self.text.len(), |token| token.bytes.start);
        start
            ..self.tokens[tokens.clone()]
                .last()
                .map_or(start, |token| token.bytes.end)
    }

    /// A token's text, or nothing past the end.
    pub fn word(&self, index: usize) -> &str {
        self.tokens
            .get(index)
            .map_or("", |token| &self.text[token.bytes.clone()])
    }

    /// Whether the tokens from `index` on are `words`.
    pub fn reads(&self, index: usize, words: &[&str]) -> bool {
        words
            .iter()
            .enumerate()
            .all(|(offset, word)| self.word(index + offset) == *word)
    }

    pub fn mentions(&self, tokens: Tokens, words: &[&str]) -> bool {
        tokens
            .into_iter()
            .any(|index| words.contains(&self.word(index)))
    }

    /// The tokens between the bracket at `index` and its partner.
    pub fn inside(&self, index: usize) -> Tokens {
        index + 1
            ..self
                .tokens
                .get(index)
                .map_or(0, |token| token.last)
                .max(index + 1)
    }

    /// The first token of each token tree in `tokens`.
    pub fn trees(&self, tokens: Tokens) -> impl Iterator<Item = usize> {
        let next = |&index: &usize| self.tokens.get(index).map(|token| token.last + 1);
        std::iter::successors(Some(tokens.start), next).take_while(move |&index| index < tokens.end)
    }

    /// The non-empty runs of token trees between separators.
    pub fn split(&self, tokens: Tokens, separator: &str) -> Vec<Tokens> {
        let ends = self
            .trees(tokens.clone())
            .filter(|&index| self.word(index) == separator);
        let mut start = tokens.start;
        let parts = ends
            .chain([tokens.end])
            .map(|end| std::mem::replace(&mut start, end + 1)..end);
        parts.filter(|part| !part.is_empty()).collect()
    }

    /// The bytes of each `name!(..)`, wherever it is.
    pub fn macro_calls(&self) -> impl Iterator<Item = Bytes> {
        self.tokens.windows(3).filter_map(|tokens| {
            let is_call = tokens[0].kind == SyntaxKind::IDENT && tokens[1].kind == T![!];
            is_call.then(|| tokens[0].bytes.start..self.tokens[tokens[2].last].bytes.end)
        })
    }

    /// `text`, which stands for `bytes`, with a plain name of the same length for each that a macro
    /// is to put together: `[<get_ name>]` for `paste!`, and `name~N` for `seq!`.
    pub fn with_plain_names(&self, text: &str, bytes: &Bytes) -> String {
        let (mut text, tokens) = (text.to_owned(), self.tokens_in(bytes));
        for index in tokens.clone() {
            let last = self.tokens[index].last;
            let name = match self.tokens[index].kind {
                T!['['] if self.word(index + 1) == "<" && self.word(last - 1) == ">" => {
                    index..last + 1
                }
                T![~] if index > tokens.start => index - 1..index + 2,
                _ => continue,
            };
            if name.end <= tokens.end {
                let name = self.bytes_of(&name);
                let place = name.start - bytes.start..name.end - bytes.start;
                text.replace_range(place, &"x".repeat(name.len()));
            }
        }
        text
    }

    /// The text of `bytes` on one line.
    pub fn one_line(&self, bytes: &Bytes) -> String {
        self.text[bytes.clone()]
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The value of a string literal.
    pub fn string(&self, index: usize) -> Option<String> {
        let literal = self.word(index);
        if let Some(raw) = literal.strip_prefix('r') {
            return Some(
                raw.trim_matches('#')
                    .strip_prefix('"')?
                    .strip_suffix('"')?
                    .to_owned(),
            );
        }
        let mut value = String::new();
        let escaped = literal.strip_prefix('"')?.strip_suffix('"')?;
        ra_ap_syntax::unescape::unescape_str(escaped, |_, character| value.extend(character));
        Some(value)
    }

    /// The earliest place for text that must directly precede the token at `offset`. Text put
    /// there leaves the token's column alone if the token begins its line.
    pub fn before(&self, offset: usize) -> usize {
        let previous = self.token_at(offset).checked_sub(1);
        let Some(previous) = previous.map(|index| self.tokens[index].bytes.end) else {
            return offset;
        };
        let first = self
            .comments
            .partition_point(|comment| comment.start < previous);
        let between = self.comments[first..]
            .iter()
            .take_while(|comment| comment.start < offset);
        // Inner doc comments must stay ahead of every statement.
        let inner_docs = between.filter(|comment| self.text[comment.start + 2..].starts_with('!'));
        inner_docs.last().map_or(previous, |comment| {
            comment.end + usize::from(self.text[comment.end..].starts_with('\n'))
        })
    }
}
