//! What the environment asks for, read once before the program can change it.

use crate::format::args::{self, Arg};
use crate::format::Hash;
use crate::registry::Build;
use crate::sys::{self, Path};
use crate::text::Text;

/// The most pairs that a run records, labels included.
const MAX_FACTS: usize = 40;

/// The keys and values that all runs of a process share.
pub struct Facts {
    text: Text<8192>,
    /// Where each key and each value ends in `text`.
    ends: [(u16, u16); MAX_FACTS],
    count: usize,
}

impl Facts {
    /// Only what is named here is recorded: arguments and other variables may hold secrets.
    pub fn gather(build: &Build, executable: &Path) -> Self {
        let mut facts = Self { text: Text::new(), ends: [(0, 0); MAX_FACTS], count: 0 };
        facts.add(args::PROGRAM, b"", program_name(executable));
        facts.add(args::COMMIT, b"", build.commit.as_bytes());
        facts.add(args::HOST, b"", sys::host().as_bytes());
        if !build.fallback_directory.is_empty() {
            facts.add(args::TEST, b"", test().as_bytes());
        }
        // Backwards, since the first of equal keys is kept and the last should win.
        for label in sys::variable(c"RUSTCOVERLABELS").as_bytes().rsplit(|&byte| byte == b',') {
            let mut parts = label.splitn(2, |&byte| byte == b'=').map(<[u8]>::trim_ascii);
            if let (Some(key @ [_, ..]), Some(value)) = (parts.next(), parts.next()) {
                facts.add(args::LABEL_PREFIX, key, value);
            }
        }
        facts
    }

    fn add(&mut self, prefix: &str, key: &[u8], value: &[u8]) {
        let start = self.text.as_bytes().len();
        let key_end = start + prefix.len() + key.len();
        let known = self.iter().any(|(old, _)| old.strip_prefix(prefix.as_bytes()) == Some(key));
        if !value.is_empty() && !known && self.count < MAX_FACTS && key_end + value.len() < 8192 {
            self.text.add(prefix).add(key).add(value);
            self.ends[self.count] = (key_end as u16, (key_end + value.len()) as u16);
            self.count += 1;
        }
    }

    pub fn has_test(&self) -> bool {
        self.iter().any(|(key, _)| key == args::TEST.as_bytes())
    }

    fn iter(&self) -> impl Iterator<Item = Arg<'_>> {
        let (text, mut start) = (self.text.as_bytes(), 0);
        self.ends[..self.count].iter().map(move |&(key_end, end)| {
            let pair = (&text[start..key_end.into()], &text[key_end.into()..end.into()]);
            start = end.into();
            pair
        })
    }

    /// Calls `then` with the args of a run: these facts, its identity, and `more`.
    pub fn with_args(&self, run: &Hash, start: u64, more: &[Arg], then: &mut dyn FnMut(&[Arg])) {
        let (mut id, mut time) = (Text::<33>::new(), Text::<21>::new());
        let identity: [Arg; 2] = [
            (args::RUN_ID.as_bytes(), id.add_hex(run).as_bytes()),
            (args::START.as_bytes(), time.add_number(start, 10, 1).as_bytes()),
        ];
        let mut all: [Arg; MAX_FACTS + 4] = [(b"", b""); MAX_FACTS + 4];
        let pairs = identity.into_iter().chain(more.iter().copied()).chain(self.iter());
        let count = all.iter_mut().zip(pairs).map(|(place, pair)| *place = pair).count();
        then(&all[..count]);
    }
}

/// The test that this process is part of, as [`args::TEST`] has it.
fn test() -> Path {
    let variable = |name| {
        #[cfg(target_os = "linux")]
        if sys::variable(c"RUSTCOVERDIR").as_bytes().is_empty() && sys::variable(name).as_bytes().is_empty() {
            return sys::variable_of_ancestor(name);
        }
        sys::variable(name)
    };
    let given = variable(c"RUSTCOVERTEST");
    if given.as_bytes() != b"nextest" {
        return given;
    }
    let (binary, name) = (variable(c"NEXTEST_BINARY_ID"), variable(c"NEXTEST_TEST_NAME"));
    // It is `package` for a library, `package::name` for a test, else `package::kind/name`.
    let id = binary.as_bytes();
    let (package, target) = id.split_at(id.iter().position(|&byte| byte == b':').unwrap_or(id.len()));
    let kind = if target.is_empty() || target.starts_with(b"::bin/") { "unit" } else { "integration" };
    let mut test = Path::new();
    // nextest also runs a binary to list its tests.
    if !name.as_bytes().is_empty() {
        test.add(kind).add("\t").add(package).add("\t").add(id).add("\t").add(name.as_bytes());
    }
    test
}

fn program_name(executable: &Path) -> &[u8] {
    let path = executable.as_bytes();
    let name = path.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or(path);
    name.strip_suffix(b".exe").unwrap_or(name)
}

/// Where to write, as an absolute path, if anywhere.
pub fn directory(build: &Build, executable: &Path) -> Option<Path> {
    // A set-uid program must not write where its caller says.
    if sys::is_privileged() {
        return None;
    }
    // Running inside the compiler or a build script is not running the program.
    let name = program_name(executable);
    let building = [&b"rustc"[..], b"rustdoc", b"clippy-driver"].contains(&name)
        || name.starts_with(b"build-script-")
        || name.starts_with(b"build_script_");
    let mut chosen = sys::variable(if building { c"RUSTCOVERBUILDDIR" } else { c"RUSTCOVERDIR" });
    if chosen.terminated() == Some(b"\0") && !building {
        chosen.add(build.fallback_directory);
    }
    (chosen.terminated() != Some(b"\0")).then(|| sys::absolute(chosen))
}
