//! Bounds how deeply the parser and the walk recurse, and gives them the stack for that.

use super::source::Source;
use ra_ap_parser::{SyntaxKind, T};
use ra_ap_syntax::{Parse, WalkEvent};

/// Files whose brackets nest deeper than this are not measured.
pub const MAX_DEPTH: usize = 2000;

/// Nor are those with more operators and keywords in one expression, each of which may nest.
const MAX_OPERATORS: usize = 50_000;

const STACK_SIZE: usize = 512 << 20;

/// The deepest tree that an ordinary thread's stack has ample room to free.
const MAX_FREED_DEPTH: usize = 256;

/// Runs `work`, which may call [`analyze`](super::analyze), on a stack that is deep enough.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
        let result = thread.spawn_scoped(scope, work)?.join();
        Ok(result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Drops a parse, or leaks it if it is deep. The parser frees trees by recursion on a thread of its
/// own, whose stack we cannot size, and an overflow there would abort the build.
pub(super) fn release<T>(parse: Parse<T>) {
    let mut depth = 0;
    let is_deep = parse.syntax_node().preorder().any(|event| {
        match event {
            WalkEvent::Enter(_) => depth += 1,
            WalkEvent::Leave(_) => depth -= 1,
        }
        depth > MAX_FREED_DEPTH
    });
    if is_deep {
        std::mem::forget(parse);
    }
}

/// The limit that `source` is past, in words.
pub(super) fn excess(source: &Source) -> Option<String> {
    // The operators so far, and how many there were at each bracket that is open.
    let (mut operators, mut open) = (0, Vec::new());
    for (index, token) in source.tokens.iter().enumerate() {
        let ends_expression = match token.kind {
            T![;] | T![,] => true,
            T![=] => source.word(index + 1) == ">",
            // What follows a block is the next item or statement, unless it is `else` or a sign.
            kind if source.word(index.wrapping_sub(1)) == "}" => {
                kind == T![#] || !kind.is_punct() && ![T![else], T![as]].contains(&kind)
            }
            _ => false,
        };
        if ends_expression {
            operators = open.last().copied().unwrap_or(0);
        }
        operators += usize::from(token.kind != SyntaxKind::IDENT && !token.kind.is_literal());
        match token.kind {
            T!['('] | T!['['] | T!['{'] => open.push(operators),
            T![')'] | T![']'] | T!['}'] => operators = open.pop().unwrap_or(operators),
            _ => {}
        }
        if open.len() > MAX_DEPTH {
            return Some(format!("brackets nest more than {MAX_DEPTH} deep"));
        } else if operators > MAX_OPERATORS {
            return Some(format!(
                "an expression has more than {MAX_OPERATORS} operators"
            ));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use ra_ap_syntax::{Edition, SourceFile};
    use std::thread::sleep;
    use std::time::Duration;

    #[test]
    fn a_deep_tree_does_not_overflow_the_parsers_thread() {
        let parse = |text: &str| SourceFile::parse(text, Edition::Edition2024);
        let text = format!("const N: u8 = {}1;", "1 + ".repeat(MAX_OPERATORS));
        let work = || {
            let deep = parse(&text);
            assert_eq!(deep.errors(), []);
            // That thread pauses for 100 ms after a tree, which makes it the next one's last owner.
            release(parse(""));
            sleep(Duration::from_millis(20));
            release(deep);
            sleep(Duration::from_millis(300));
        };
        on_deep_stack(work).unwrap();
    }
}
