//! What a piece of code's attributes mean for measuring it.

use super::cfg::Cfg;
use super::plan::Reason;
use super::source::{Source, Tokens};
use covdata::SkipKind;

/// The last path segment of attributes that make a function a test.
const TESTS: &[&str] = &[
    "test",
    "bench",
    "rstest",
    "test_case",
    "test_matrix",
    "quickcheck",
    "proptest",
    "property_test",
    "wasm_bindgen_test",
];

/// The first path segment of attributes that the compiler handles or ignores.
const BUILT_IN: &[&str] = &[
    "allow",
    "warn",
    "deny",
    "forbid",
    "expect",
    "doc",
    "inline",
    "cold",
    "must_use",
    "deprecated",
    "track_caller",
    "target_feature",
    "no_mangle",
    "export_name",
    "link_section",
    "link",
    "link_name",
    "used",
    "derive",
    "repr",
    "non_exhaustive",
    "macro_use",
    "macro_export",
    "no_implicit_prelude",
    "should_panic",
    "ignore",
    "proc_macro",
    "proc_macro_derive",
    "proc_macro_attribute",
    "panic_handler",
    "global_allocator",
    "instruction_set",
    "collapse_debuginfo",
    "thread_local",
    "optimize",
    "rustfmt",
    "clippy",
    "diagnostic",
    "rust_analyzer",
];

/// Attribute macros that are known to run a body as it is written.
const PASS_ON: &[&str] = &[
    "async_trait::async_trait",
    "tokio::main",
    "tracing::instrument",
];

#[derive(Default)]
pub(super) struct Attributes {
    /// Why the code is not measured, if it is not.
    pub skip: Option<Reason>,
    /// `#[coverage(on)]`, which undoes an enclosing exclusion.
    pub included: bool,
    /// The value of `#[path]`, and its token.
    pub path: Option<(String, usize)>,
    /// An attribute macro that could do anything with the code.
    pub unknown_macro: Option<String>,
    pub macro_export: bool,
    /// The `cfg` attributes, as text.
    pub conditions: String,
}

impl Attributes {
    /// Takes in the tokens between an attribute's square brackets.
    pub fn add(&mut self, source: &Source, cfg: &Cfg, meta: Tokens) {
        let path_end = meta
            .clone()
            .find(|&index| ["(", "[", "{", "="].contains(&source.word(index)));
        let path_end = path_end.unwrap_or(meta.end);
        let path: String = (meta.start..path_end)
            .map(|index| source.word(index))
            .collect();
        let path = path.trim_start_matches("::");
        let arguments = if path_end < meta.end {
            source.inside(path_end)
        } else {
            0..0
        };
        let text = || source.one_line(&source.bytes_of(&meta));
        if excludes(source, &meta) {
            return self.skip_as(SkipKind::Excluded, format!("#[{}]", text()));
        }
        match path {
            "cfg" => {
                self.conditions += &format!("#[{}] ", text());
                let predicate = source
                    .split(arguments, ",")
                    .into_iter()
                    .next()
                    .unwrap_or_default();
                if let Some(kind) = cfg.removes(source, predicate) {
                    self.skip_as(kind, text());
                }
            }
            "cfg_attr" => {
                let mut parts = source.split(arguments, ",").into_iter();
                let predicate = parts.next().unwrap_or_default();
                let holds = cfg.holds(source, predicate.clone()) == Some(true);
                for part in parts {
                    // Exclusions are written for other tools, under options that only they set.
                    let is_coverage =
                        excludes(source, &part) || source.word(part.start) == "coverage";
                    if source.word(predicate.start) == "tarpaulin"
                        && source.word(part.start) == "skip"
                    {
                        self.skip_as(SkipKind::Excluded, format!("#[{}]", text()));
                    } else if holds || is_coverage {
                        self.add(source, cfg, part);
                    }
                }
            }
            "unsafe" => self.add(source, cfg, arguments),
            "coverage" => self.included = true,
            "path" => self.path = source.string(path_end + 1).map(|path| (path, path_end + 1)),
            "macro_export" => self.macro_export = true,
            "naked" => self.skip_as(
                SkipKind::NotMeasured,
                "a naked function admits no probes".into(),
            ),
            _ if path
                .rsplit("::")
                .next()
                .is_some_and(|last| TESTS.contains(&last)) =>
            {
                self.skip_as(SkipKind::Test, format!("#[{path}]"));
            }
            _ if path
                .split("::")
                .next()
                .is_some_and(|first| BUILT_IN.contains(&first)) => {}
            _ if PASS_ON.contains(&path) || path.starts_with('$') => {}
            _ => self.unknown_macro = Some(format!("#[{path}]")),
        }
    }

    fn skip_as(&mut self, kind: SkipKind, words: String) {
        self.skip = Reason::stronger(self.skip.take(), Some(Reason::new(kind, words)));
    }
}

fn excludes(source: &Source, meta: &Tokens) -> bool {
    let spellings: [&[&str]; 6] = [
        &["coverage", "(", "off"],
        &["no_coverage"],
        &["automatically_derived"],
        &["tarpaulin", ":", ":", "skip"],
        &["cfg", "(", "not", "(", "tarpaulin_include"],
        &["cfg", "(", "not", "(", "tarpaulin"],
    ];
    spellings
        .iter()
        .any(|words| source.reads(meta.start, words))
}
