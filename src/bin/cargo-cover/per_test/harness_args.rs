//! libtest's arguments, sorted by whether they choose tests, shape the output or reach each test.

use std::ffi::OsString;
use std::num::NonZero;

const WITH_VALUE: &[&str] = &[
    "--test-threads",
    "--skip",
    "--color",
    "--format",
    "--logfile",
    "--shuffle-seed",
    "-Z",
];

#[derive(Default)]
pub(super) struct HarnessArgs {
    /// Filters, `--skip` and `--exact`.
    pub filters: Vec<String>,
    /// What each test's process must be given, such as `--ignored` and `--no-capture`.
    pub flags: Vec<String>,
    pub is_terse: bool,
    pub color: anstream::ColorChoice,
    threads: Option<String>,
}

impl HarnessArgs {
    pub fn new(arguments: &[OsString]) -> Self {
        let (mut this, mut words) = (
            Self::default(),
            arguments
                .iter()
                .map(|word| word.to_string_lossy().into_owned()),
        );
        let mut format = None;
        while let Some(word) = words.next() {
            let (name, joined) = word
                .split_once('=')
                .map_or((&*word, None), |(name, value)| {
                    (name, Some(value.to_owned()))
                });
            let value = if WITH_VALUE.contains(&name) {
                joined.or_else(|| words.next())
            } else {
                None
            };
            match (name, value.as_deref()) {
                ("-q" | "--quiet", _) => this.is_terse = true,
                ("--format", Some("pretty" | "terse")) => format = value,
                ("--color", Some("auto")) => {}
                ("--color", Some("always")) => this.color = anstream::ColorChoice::Always,
                ("--color", Some("never")) => this.color = anstream::ColorChoice::Never,
                ("--test-threads", Some(count)) if count.parse::<NonZero<usize>>().is_ok() => {
                    this.threads = value
                }
                ("--skip", Some(pattern)) => this.filters.push(format!("--skip={pattern}")),
                ("--", _) => this
                    .filters
                    .extend([word.clone()].into_iter().chain(words.by_ref())),
                (_, None) if name == "--exact" || !name.starts_with('-') => {
                    this.filters.push(word.clone())
                }
                // libtest will say what is wrong with any that it does not know.
                (_, None) => this.flags.push(word.clone()),
                (_, Some(value)) => this.flags.extend([name.to_owned(), value.to_owned()]),
            }
        }
        this.is_terse = format.map_or(this.is_terse, |format| format == "terse");
        this
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    /// Whether the binary is only asked to print something.
    pub fn runs_nothing(&self) -> bool {
        ["--list", "--help", "-h"].iter().any(|flag| self.has(flag))
    }

    /// Whether tests marked `#[ignore]` are left out.
    pub fn skips_ignored(&self) -> bool {
        !self.has("--ignored") && !self.has("--include-ignored")
    }

    /// A flag whose output is of a whole binary's run.
    pub fn unsupported(&self) -> Option<&'static str> {
        ["--format", "--logfile"]
            .into_iter()
            .find(|flag| self.has(flag) && !self.runs_nothing())
    }

    /// How many tests run at once.
    pub fn threads(&self) -> usize {
        let chosen = self
            .threads
            .clone()
            .or(std::env::var("RUST_TEST_THREADS").ok())
            .and_then(|count| count.parse().ok());
        chosen
            .or(std::thread::available_parallelism().ok())
            .map_or(1, NonZero::get)
    }
}

/// The names in the output of `--list`.
pub(super) fn listed(output: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(output);
    text.lines()
        .filter_map(|line| {
            line.strip_suffix(": test")
                .or(line.strip_suffix(": benchmark"))
        })
        .map(Into::into)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_not_a_filter() {
        let words = "a --skip b --test-threads 3 --ignored -q --color=never --exact -Z unstable-options c=d";
        let args = HarnessArgs::new(&words.split(' ').map(Into::into).collect::<Vec<_>>());
        assert_eq!(args.filters, ["a", "--skip=b", "--exact", "c=d"]);
        assert_eq!(args.flags, ["--ignored", "-Z", "unstable-options"]);
        assert_eq!(
            (args.threads(), args.is_terse, args.color),
            (3, true, anstream::ColorChoice::Never)
        );
    }
}
