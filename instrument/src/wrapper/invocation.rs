//! The rustc command line that Cargo asked for.

use crate::rewrite::Edition;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub(super) struct Invocation {
    pub rustc: OsString,
    pub arguments: Vec<OsString>,
    pub crate_name: String,
    pub out_dir: PathBuf,
    /// The index of the crate root among the arguments.
    pub input: usize,
}

impl Invocation {
    /// `None` unless it compiles a crate the way Cargo does.
    pub fn parse(command: &[OsString]) -> Option<Self> {
        let (rustc, given) = command.split_first()?;
        let mut arguments = Vec::new();
        for argument in given {
            // Cargo moves a long command line into a file.
            match argument.to_str().and_then(|text| text.strip_prefix('@')) {
                Some(file) => arguments.extend(
                    std::fs::read_to_string(file)
                        .ok()?
                        .lines()
                        .map(OsString::from),
                ),
                None => arguments.push(argument.clone()),
            }
        }
        let arguments = spelled_as_by_cargo(arguments);
        let after_name = arguments
            .iter()
            .position(|argument| argument == "--crate-name")?
            + 2;
        let is_path = |argument: &OsString| !argument.as_encoded_bytes().starts_with(b"-");
        let input = after_name + arguments.get(after_name..)?.iter().position(is_path)?;
        let mut this = Self {
            rustc: rustc.clone(),
            arguments,
            crate_name: String::new(),
            out_dir: PathBuf::new(),
            input,
        };
        let (name, out_dir) = (
            this.value("--crate-name")?.to_owned(),
            this.value("--out-dir")?.into(),
        );
        (this.crate_name, this.out_dir) = (name, out_dir);
        // The user's flags may ask for more kinds.
        let writes_dep_info = this
            .values("--emit")
            .flat_map(|kinds| kinds.split(','))
            .any(|kind| kind == "dep-info");
        (writes_dep_info && this.root().is_file()).then_some(this)
    }

    /// The values of an option, whether they are joined to it or follow it.
    pub fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        let mut arguments = self
            .arguments
            .iter()
            .filter_map(|argument| argument.to_str());
        std::iter::from_fn(move || {
            loop {
                match arguments.next()?.strip_prefix(option) {
                    Some("") => return arguments.next(),
                    Some(joined) if option.len() == 2 => return Some(joined),
                    Some(joined) if joined.starts_with('=') => return Some(&joined[1..]),
                    _ => {}
                }
            }
        })
    }

    pub fn value<'a>(&'a self, option: &'a str) -> Option<&'a str> {
        self.values(option).last()
    }

    pub fn codegen(&self, name: &str) -> Option<&str> {
        self.values("-C")
            .filter_map(|option| option.strip_prefix(name)?.strip_prefix('='))
            .last()
    }

    pub fn root(&self) -> &Path {
        Path::new(&self.arguments[self.input])
    }

    pub fn is_test(&self) -> bool {
        self.arguments.iter().any(|argument| argument == "--test")
    }

    pub fn is_proc_macro(&self) -> bool {
        self.values("--crate-type").any(|kind| kind == "proc-macro")
    }

    pub fn is_build_script(&self) -> bool {
        self.crate_name.starts_with("build_script_") && std::env::var_os("CARGO_BIN_NAME").is_none()
    }

    pub fn edition(&self) -> Edition {
        self.value("--edition")
            .map_or(Edition::Edition2015, |year| {
                year.parse().unwrap_or(Edition::LATEST)
            })
    }

    pub fn dep_info(&self) -> PathBuf {
        self.out_dir.join(format!(
            "{}{}.d",
            self.crate_name,
            self.codegen("extra-filename").unwrap_or_default()
        ))
    }

    /// The directory of all libraries, which Cargo has before 1.100.
    pub fn deps_dir(&self, build_dir: &Path) -> Option<&Path> {
        self.values("-L")
            .filter_map(|path| path.strip_prefix("dependency=").map(Path::new))
            .find(|path| path.starts_with(build_dir) && path.ends_with("deps"))
    }

    /// Whether it is one of this build's own crates. Build scripts that test the compiler, and
    /// Cargo runs nested in them or in tests, call the wrapper too.
    pub fn is_part_of(&self, build_dir: &Path) -> bool {
        let Ok(below) = self.out_dir.strip_prefix(build_dir) else {
            return false;
        };
        let parts: Vec<_> = below.iter().map(OsStr::to_str).collect();
        // The first is any crate's directory from Cargo 1.100, the second a build script's before.
        let place = match parts[..] {
            [ref profile @ .., Some("build"), _, _, Some("out")] => profile,
            [ref profile @ .., Some("build"), _] => profile,
            ref all => all,
        };
        // No profile may have these names.
        !place
            .iter()
            .any(|part| matches!(part, Some("build" | "tmp")))
            && std::env::var_os("CARGO_CRATE_NAME").is_some_and(|name| name == *self.crate_name)
    }

    /// The files of the crates that it uses directly.
    pub fn externs(&self) -> impl Iterator<Item = &Path> {
        self.values("--extern")
            .filter_map(|value| Some(Path::new(value.split_once('=')?.1)))
    }

    /// The options that describe the machine, which the runtime must be compiled with too.
    pub fn target_options(&self) -> Vec<String> {
        let shared = [
            "target-cpu",
            "target-feature",
            "relocation-model",
            "code-model",
            "soft-float",
            "linker-plugin-lto",
            "control-flow-guard",
        ];
        let mut options = self.options_named(&shared);
        for name in ["--target", "--sysroot"] {
            options.extend(self.value(name).map(|value| format!("{name}={value}")));
        }
        // The runtime is one file, so it must hold its own metadata.
        let unstable = self
            .values("-Z")
            .filter(|value| !value.starts_with("embed-metadata"));
        options.extend(unstable.map(|value| format!("-Z{value}")));
        options
    }

    /// The codegen options with these names.
    pub fn options_named(&self, names: &[&str]) -> Vec<String> {
        let is_named = |option: &&str| {
            option
                .split('=')
                .next()
                .is_some_and(|name| names.contains(&name))
        };
        self.values("-C")
            .filter(is_named)
            .map(|option| format!("-C{option}"))
            .collect()
    }
}

/// Gives each codegen option one spelling, `-C some-name=value`, of the many that rustc takes.
fn spelled_as_by_cargo(arguments: Vec<OsString>) -> Vec<OsString> {
    let (mut given, mut spelled) = (arguments.into_iter(), Vec::new());
    while let Some(argument) = given.next() {
        let option = match argument.to_str().unwrap_or_default() {
            "-O" => Some("opt-level=3".to_owned()),
            "-C" | "--codegen" => given.next().map(|it| it.to_string_lossy().into_owned()),
            text => (text.strip_prefix("--codegen=").or(text.strip_prefix("-C"))).map(Into::into),
        };
        let Some(mut option) = option else {
            spelled.push(argument);
            continue;
        };
        let name = ..option.find('=').unwrap_or(option.len());
        option.replace_range(name, &option[name].replace('_', "-"));
        spelled.extend(["-C".into(), option.into()]);
    }
    spelled
}

/// `prefix` followed by `path`, for options such as `--extern name=path`.
pub(super) fn joined(prefix: impl AsRef<OsStr>, path: impl AsRef<OsStr>) -> OsString {
    let mut option = prefix.as_ref().to_owned();
    option.push(path);
    option
}
