//! What a file's tokens alone say about its lines, for code that has no regions to go by.

use crate::model::Language;
use ra_ap_parser::{Edition, LexedStr, SyntaxKind as Kind};

/// What a line holds. One with several things is the last of them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Content {
    /// Only blanks, comments, brackets and separators.
    Nothing,
    /// Code outside the body of any function, or test code.
    Other,
    /// Code in the body of a function.
    Body,
}

/// The content of each line.
pub(super) struct Outline(Vec<Content>);

impl Outline {
    pub fn at(&self, line: u32) -> Content {
        self.0
            .get((line as usize).wrapping_sub(1))
            .copied()
            .unwrap_or(Content::Nothing)
    }

    pub fn of(language: Language, text: &str) -> Self {
        match language {
            Language::Rust => Self::of_rust(text),
            Language::Go => Self::of_go(text),
        }
    }

    fn of_rust(text: &str) -> Self {
        let lexed = LexedStr::new(Edition::Edition2021, text);
        let mut lines = vec![Content::Nothing];
        let mut scopes = Scopes::default();
        for index in 0..lexed.len() {
            let kind = lexed.kind(index);
            let content = if kind.is_trivia() {
                Content::Nothing
            } else {
                scopes.step(&lexed, index)
            };
            let last = lines.len() - 1;
            lines[last] = lines[last].max(content);
            lines.extend(lexed.text(index).matches('\n').map(|_| content));
        }
        Self(lines)
    }

    /// Relies on gofmt, which puts a function's first and last lines in the first column.
    fn of_go(text: &str) -> Self {
        let mut in_function = false;
        let content = |line: &str| {
            let code =
                line.trim_start_matches(|c: char| c.is_whitespace() || "(){}[],".contains(c));
            let indented = line.starts_with('\t');
            if line.starts_with(|c: char| c.is_alphabetic() || c == '}') {
                in_function = line.starts_with("func ");
            }
            match code {
                _ if code.is_empty() || code.starts_with("//") => Content::Nothing,
                _ if in_function && indented => Content::Body,
                _ => Content::Other,
            }
        };
        Self(text.lines().map(content).collect())
    }
}

/// Follows brackets to know when a token is in a function's body, or in a test.
#[derive(Default)]
struct Scopes {
    depth: usize,
    /// The depth of a `fn` whose body has not begun.
    signature: Option<usize>,
    /// The depth outside the outermost body that is open.
    body: Option<usize>,
    /// The depth of an item under a test attribute.
    test: Option<usize>,
}

impl Scopes {
    fn step(&mut self, lexed: &LexedStr, index: usize) -> Content {
        let mut following = (index + 1..lexed.len()).filter(|&next| !lexed.kind(next).is_trivia());
        let here = Some(self.depth);
        match lexed.kind(index) {
            Kind::L_CURLY if self.signature == here => {
                (self.signature, self.body) = (None, self.body.or(here));
                self.depth += 1;
            }
            Kind::L_CURLY | Kind::L_PAREN | Kind::L_BRACK => self.depth += 1,
            Kind::R_PAREN | Kind::R_BRACK => self.depth = self.depth.saturating_sub(1),
            Kind::R_CURLY => {
                self.depth = self.depth.saturating_sub(1);
                self.end_item();
            }
            Kind::SEMICOLON => self.end_item(),
            Kind::COMMA => {}
            kind => {
                // The `fn` of a pointer type has no name.
                if kind == Kind::FN_KW
                    && following
                        .next()
                        .is_some_and(|next| lexed.kind(next) != Kind::L_PAREN)
                {
                    self.signature = here;
                } else if kind == Kind::POUND && self.test.is_none() {
                    let attribute: String =
                        following.take(12).map(|next| lexed.text(next)).collect();
                    self.test = here.filter(|_| is_test_attribute(&attribute));
                }
                let counts = self.body.is_some() && self.test.is_none();
                return if counts {
                    Content::Body
                } else {
                    Content::Other
                };
            }
        }
        Content::Nothing
    }

    fn end_item(&mut self) {
        for opened in [&mut self.signature, &mut self.body, &mut self.test] {
            opened.take_if(|depth| *depth >= self.depth);
        }
    }
}

/// `tokens` are those after a `#`, without blanks.
fn is_test_attribute(tokens: &str) -> bool {
    let attribute = tokens
        .strip_prefix('[')
        .and_then(|rest| rest.split(']').next())
        .unwrap_or("");
    let name = attribute
        .split('(')
        .next()
        .and_then(|path| path.rsplit("::").next());
    name == Some("test") || attribute == "cfg(test)" || attribute.starts_with("cfg(all(test,")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line starts with its expected content: `-` nothing, `o` other, `b` body.
    fn check(outline: fn(&str) -> Outline, marked: &str) {
        let text: String = marked.lines().flat_map(|line| [&line[1..], "\n"]).collect();
        let outline = outline(&text);
        for (number, line) in (1..).zip(marked.lines()) {
            assert_eq!(
                ["-", "o", "b"][outline.at(number) as usize],
                &line[..1],
                "{line}"
            );
        }
    }

    #[test]
    fn rust_bodies_are_told_from_comments_declarations_and_tests() {
        let lines = [
            "ostruct S { f: fn(u8), n: [u8; 2] }",
            "otrait T { fn declared(&self); }",
            "oimpl S {",
            "o    const N: u8 = 1;",
            "o    fn f(a: [u8; 2])",
            "-    {",
            "-        /* a comment",
            "-        x(); */",
            "b        print(\"text",
            "b        // still text",
            "b        \");",
            "-    }",
            "-}",
            "o#[cfg(test)]",
            "omod tests { fn helper() { x(); } }",
            "o#[tokio::test(flavor = \"x\")] async fn t() { x(); }",
            "o#[cfg(test)] use a::b;",
            "b#[inline] fn g() { x() }",
        ];
        check(Outline::of_rust, &lines.join("\n"));
    }

    #[test]
    fn go_bodies_are_told_from_declarations() {
        let lines = [
            "otype T struct {",
            "o\tn int",
            "-}",
            "ofunc f() {",
            "-\t// why",
            "b\tg()",
            "-}",
        ];
        check(Outline::of_go, &lines.join("\n"));
    }
}
