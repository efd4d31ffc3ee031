//! Changes that any file may need, test code and macro bodies included, found from tokens alone.

use super::Options;
use super::plan::{Edit, FilePlan, PathMention, Piece};
use super::source::{Source, Tokens};

/// Attributes that need a nightly compiler, and that crates switch on with `cfg(coverage)`.
const NIGHTLY_ATTRIBUTES: [&[&str]; 5] = [
    &["coverage", "(", "off", ")"],
    &["coverage", "(", "on", ")"],
    &["no_coverage"],
    &["feature", "(", "coverage_attribute", ")"],
    &["feature", "(", "no_coverage", ")"],
];

pub(super) fn add(source: &Source, options: &Options, plan: &mut FilePlan) {
    // The end of the last path whose meaning is known.
    let mut understood = 0;
    for index in 0..source.tokens.len() {
        let (word, arguments) = (source.word(index), source.inside(index + 2));
        match word {
            "cfg_attr" => disarm_nightly_attributes(source, source.inside(index + 1), plan),
            "include_str" | "include_bytes" if source.word(index + 1) == "!" => {
                match mention(source, options, arguments.clone(), true) {
                    Some(mention) => {
                        plan.mentions.push(mention);
                        understood = arguments.end;
                    }
                    None if source.mentions(arguments, &["file"]) => {
                        _ = plan.file_endings.insert(".rs".into())
                    }
                    None => {}
                }
            }
            "include" if source.word(index + 1) == "!" => understood = arguments.end,
            "path" if source.word(index + 1) == "=" && source.word(index + 3) == "]" => {
                understood = index + 3
            }
            _ if index >= understood && word.trim_end_matches('#').ends_with(".rs\"") => {
                let path = source.string(index).unwrap_or_default();
                plan.file_endings
                    .extend(path.rsplit(['/', '\\']).next().map(Into::into));
            }
            _ => {}
        }
    }
}

fn disarm_nightly_attributes(source: &Source, arguments: Tokens, plan: &mut FilePlan) {
    let parts = source.split(arguments, ",");
    let Some((predicate, attributes)) = parts.split_first() else {
        return;
    };
    if !source.mentions(predicate.clone(), &["coverage"]) {
        return;
    }
    for attribute in attributes {
        if NIGHTLY_ATTRIBUTES
            .iter()
            .any(|words| source.reads(attribute.start, words))
        {
            let bytes = source.bytes_of(attribute);
            let newlines: String = source.text[bytes.clone()].matches('\n').collect();
            let harmless = format!("{:1$}{newlines}", "allow()", bytes.len());
            plan.edits.push(Edit {
                bytes,
                piece: Piece::Text(harmless.into()),
                owner: None,
            });
        }
    }
}

/// The path that the argument of an `include` macro names, if we can work it out.
pub(super) fn mention(
    source: &Source,
    options: &Options,
    arguments: Tokens,
    is_data: bool,
) -> Option<PathMention> {
    let argument = source.split(arguments, ",").into_iter().next()?;
    let path = evaluate(source, options, argument.clone())?.into();
    Some(PathMention {
        path,
        is_data,
        bytes: source.bytes_of(&argument),
    })
}

/// The value of a string literal, or of `concat!` and `env!` around such.
fn evaluate(source: &Source, options: &Options, expression: Tokens) -> Option<String> {
    let Some(bang) = source
        .trees(expression.clone())
        .find(|&index| source.word(index) == "!")
    else {
        return source.string(expression.start);
    };
    let arguments = source.split(source.inside(bang + 1), ",").into_iter();
    let mut values = arguments.map(|argument| evaluate(source, options, argument));
    match source.word(bang.checked_sub(1)?) {
        "concat" => values.collect(),
        "env" => (options.environment)(&values.next()??),
        _ => None,
    }
}
