//! The model's sentences as markup.

use askama::Template;
use askama::filters::HtmlSafe;

/// A sentence that quotes at most one piece of code, which may itself hold backticks.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{{ before }}{% if let Some(code) = code %}<code>{{ code }}</code>{% endif %}{{ after }}"
)]
pub struct Sentence<'a> {
    before: &'a str,
    code: Option<&'a str>,
    after: &'a str,
}

impl HtmlSafe for Sentence<'_> {}

impl<'a> Sentence<'a> {
    pub fn new(words: &'a str) -> Self {
        let parts = words.split_once('`').and_then(|(before, rest)| {
            let (code, after) = rest.rsplit_once('`')?;
            Some(Self {
                before,
                code: Some(code),
                after,
            })
        });
        parts.unwrap_or(Self {
            before: words,
            code: None,
            after: "",
        })
    }
}
