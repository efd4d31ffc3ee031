//! Small pieces of wording that several reports share.

use crate::model::SkipKind;
use std::borrow::Cow;

/// `1 line` or `2 lines`, given the plural.
pub fn count(number: u64, plural: &str) -> String {
    let ending = if plural.ends_with("ches") { "es" } else { "s" };
    let singular = plural.strip_suffix(ending).filter(|_| number == 1);
    format!("{number} {}", singular.unwrap_or(plural))
}

/// `text` on one line, with nothing in it that could steer a terminal or break a record.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unsafe_char = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
    };
    if text.contains(unsafe_char) {
        text.replace(unsafe_char, "\u{fffd}").into()
    } else {
        text.into()
    }
}

/// The first `most` of `items`, and then how many others there are.
pub fn few(items: impl IntoIterator<Item = String>, most: usize) -> Vec<String> {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(most).collect();
    let others = items.count();
    shown.extend((others > 0).then(|| format!("and {others} more")));
    shown
}

/// A difference of percentages with its sign. One that is not zero never shows as zero.
pub fn points(difference: f64) -> String {
    if difference == 0.0 {
        return "0.00".into();
    }
    format!("{:+.2}", difference.abs().max(0.01).copysign(difference))
}

/// Why code has no counters, such as `not measured`.
pub fn skip_kind(kind: SkipKind) -> &'static str {
    match kind {
        SkipKind::Test => "test code",
        SkipKind::Excluded => "excluded",
        SkipKind::NotMeasured => "not measured",
        SkipKind::NotCompiled => "not compiled",
        SkipKind::OtherTarget => "for another target",
    }
}
