//! Cargo's arguments. They are passed on as they are; this looks at the few that concern us.

use std::ffi::{OsStr, OsString};

/// The options of Cargo and nextest that take a value, each as its long and short name.
const WITH_VALUE: &[(&str, &str)] = &[
    ("--package", "-p"),
    ("--features", "-F"),
    ("--jobs", "-j"),
    ("--manifest-path", "-m"),
    ("-Z", "-Z"),
    ("--exclude", ""),
    ("--target", ""),
    ("--target-dir", ""),
    ("--profile", ""),
    ("--cargo-profile", ""),
    ("--config", ""),
    ("--color", ""),
    ("--message-format", ""),
    ("--cargo-message-format", ""),
    ("--bin", ""),
    ("--example", ""),
    ("--test", ""),
    ("--bench", ""),
    ("--archive-file", ""),
    ("--binaries-metadata", ""),
    ("--build-jobs", ""),
    ("--filterset", "-E"),
    ("--partition", ""),
    ("--test-threads", ""),
    ("--retries", ""),
    ("--max-fail", ""),
    ("--no-tests", ""),
    ("--status-level", ""),
    ("--final-status-level", ""),
    ("--failure-output", ""),
    ("--success-output", ""),
    ("--workspace-remap", ""),
];

/// What nextest passes on to Cargo as it is, and under another name.
const NEXTEST_BUILD: &[&str] = &[
    "--package",
    "--workspace",
    "--exclude",
    "--all",
    "--lib",
    "--bin",
    "--bins",
    "--example",
    "--examples",
    "--test",
    "--tests",
    "--bench",
    "--benches",
    "--all-targets",
    "--features",
    "--all-features",
    "--no-default-features",
    "--release",
    "-r",
    "--target",
    "--manifest-path",
    "--frozen",
    "--locked",
    "--offline",
    "--ignore-rust-version",
    "--config",
    "-Z",
    "--color",
];
const NEXTEST_RENAMED: &[(&str, &str)] = &[
    ("--cargo-profile", "--profile"),
    ("--build-jobs", "--jobs"),
    ("--cargo-quiet", "--quiet"),
    ("--cargo-verbose", "--verbose"),
];

/// Flags that scripts give to every command alike, and that mean nothing where nothing is built.
const HARMLESS: &[&str] = &[
    "--workspace",
    "--all",
    "--release",
    "-r",
    "--all-features",
    "--no-default-features",
    "--locked",
    "--frozen",
    "--offline",
    "--quiet",
    "-q",
    "--verbose",
    "-v",
    "-vv",
    "--doctests",
    "--branch",
    "--remap-path-prefix",
    "--all-targets",
];

/// One option with its value, one flag, or one positional argument.
#[derive(Clone)]
struct Item {
    /// The long name of an option that takes a value.
    option: Option<&'static str>,
    value: OsString,
    /// As it was typed.
    words: Vec<OsString>,
}

impl Item {
    fn is(&self, name: &str) -> bool {
        self.option
            .map_or(self.value == name, |option| option == name)
    }
}

#[derive(Clone)]
pub struct CargoArgs {
    items: Vec<Item>,
    /// `--` and what follows it.
    pub trailing: Vec<OsString>,
    pub is_nextest: bool,
}

impl CargoArgs {
    pub fn new(mut arguments: Vec<OsString>, is_nextest: bool) -> Self {
        let trailing = arguments.split_off(
            arguments
                .iter()
                .position(|word| word == "--")
                .unwrap_or(arguments.len()),
        );
        let (mut items, mut arguments) = (Vec::new(), arguments.into_iter());
        while let Some(word) = arguments.next() {
            let text = word.to_str().unwrap_or_default();
            let found = WITH_VALUE.iter().find_map(|&(long, short)| {
                let after_long = text
                    .strip_prefix(long)
                    .filter(|rest| rest.is_empty() || rest.starts_with('='));
                Some((
                    long,
                    after_long.or(text.strip_prefix(short).filter(|_| !short.is_empty()))?,
                ))
            });
            let (option, value) = (found.map(|(long, _)| long), found.map(|(_, rest)| rest));
            let following = (value == Some("")).then(|| arguments.next()).flatten();
            let joined = value.map_or(word.clone(), |rest| {
                rest.strip_prefix('=').unwrap_or(rest).into()
            });
            let value = following.clone().unwrap_or(joined);
            let words = match option {
                // Cargo has no short form of it, though cargo-llvm-cov does.
                Some(option @ "--manifest-path") => vec![option.into(), value.clone()],
                _ => [word].into_iter().chain(following).collect(),
            };
            items.push(Item {
                option,
                value,
                words,
            });
        }
        Self {
            items,
            trailing,
            is_nextest,
        }
    }

    pub fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a OsStr> {
        self.items
            .iter()
            .filter(move |item| item.option == Some(option))
            .map(|item| &*item.value)
    }

    pub fn value<'a>(&'a self, option: &'a str) -> Option<&'a OsStr> {
        self.values(option).last()
    }

    pub fn has(&self, flag: &str) -> bool {
        self.items.iter().any(|item| item.is(flag))
    }

    pub fn push(&mut self, words: &[&str]) {
        self.items
            .extend(Self::new(words.iter().map(Into::into).collect(), self.is_nextest).items);
    }

    /// The arguments before `--`, less the options and flags with these names.
    pub fn without<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a OsString> {
        let others = self
            .items
            .iter()
            .filter(|item| !names.iter().any(|name| item.is(name)));
        others.flat_map(|item| &item.words)
    }

    /// The options and flags with these names.
    pub fn only<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a OsString> {
        let named = self
            .items
            .iter()
            .filter(|item| names.iter().any(|name| item.is(name)));
        named.flat_map(|item| &item.words)
    }

    /// Those of nextest's arguments that say what to build, as `cargo test` spells them.
    pub fn nextest_build_options(&self) -> Vec<OsString> {
        let mut options: Vec<_> = self.only(NEXTEST_BUILD).cloned().collect();
        for (theirs, cargos) in NEXTEST_RENAMED {
            if let Some(item) = self.items.iter().rfind(|item| item.is(theirs)) {
                options.push(cargos.into());
                options.extend(item.option.map(|_| item.value.clone()));
            }
        }
        options
    }

    /// Whether nextest is to run tests that were built elsewhere.
    pub fn reuses_build(&self) -> bool {
        self.has("--archive-file") || self.has("--binaries-metadata")
    }

    /// What comes before the program's own arguments, which `cargo run` takes even without `--`.
    pub fn before_program_arguments(&self) -> Self {
        let is_flag =
            |item: &&Item| item.option.is_some() || item.value.as_encoded_bytes().starts_with(b"-");
        Self {
            items: self.items.iter().take_while(is_flag).cloned().collect(),
            trailing: Vec::new(),
            ..*self
        }
    }

    /// The first argument that a command which builds nothing can make no sense of.
    pub fn first_unknown(&self) -> Option<&OsStr> {
        let unknown = self
            .items
            .iter()
            .find(|item| item.option.is_none() && !HARMLESS.iter().any(|flag| item.value == *flag));
        unknown
            .map(|item| &*item.value)
            .or(self.trailing.get(1).map(|word| &**word))
    }

    /// The name of the profile's directory.
    pub fn profile_dir(&self) -> &OsStr {
        let is_release = self.has("--release") || self.has("-r");
        match self.value(if self.is_nextest {
            "--cargo-profile"
        } else {
            "--profile"
        }) {
            Some(name) if name == "bench" => "release".as_ref(),
            Some(name) if name != "dev" && name != "test" => name,
            _ => if is_release { "release" } else { "debug" }.as_ref(),
        }
    }

    /// The arguments that decide what runs, as text.
    pub fn selection(&self) -> String {
        let quiet = [
            "--quiet",
            "-q",
            "--verbose",
            "-v",
            "--color",
            "--jobs",
            "--locked",
            "--offline",
            "--frozen",
            "--manifest-path",
            "--target-dir",
            "--no-fail-fast",
        ];
        self.without(&quiet)
            .chain(&self.trailing)
            .map(|word| format!(" {}", word.display()))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> CargoArgs {
        CargoArgs::new(line.split(' ').map(Into::into).collect(), false)
    }

    #[test]
    fn finds_values_in_every_spelling() {
        let args = parse("-p a -pb --package=c --package d -p=e --profile-x -- -p f");
        assert_eq!(
            args.values("--package").collect::<Vec<_>>(),
            ["a", "b", "c", "d", "e"]
        );
        assert_eq!(
            args.selection(),
            " -p a -pb --package=c --package d -p=e --profile-x -- -p f"
        );
    }

    #[test]
    fn a_value_is_not_a_flag() {
        let args = parse("--bin --release --target-dir t");
        assert_eq!(args.profile_dir(), "debug");
        assert_eq!(
            args.without(&["--target-dir"]).collect::<Vec<_>>(),
            ["--bin", "--release"]
        );
    }

    #[test]
    fn cargo_gets_only_the_build_options_of_nextest() {
        let args =
            parse("-pa --profile ci -j4 --cargo-profile=fast -E all() name --build-jobs 2 --lib");
        assert_eq!(
            args.nextest_build_options(),
            ["-pa", "--lib", "--profile", "fast", "--jobs", "2"]
        );
    }

    #[test]
    fn the_programs_arguments_begin_at_the_first_positional() {
        let args = parse("--bin server input --release").before_program_arguments();
        assert_eq!(args.selection(), " --bin server");
    }
}
