//! What a counter file's args say about its runs, other than which they are.

use crate::DecodeError;
use crate::blob::Blob;
use crate::codec::appender;
use crate::codec::counters::Args;
use crate::codec::cursor::{Cursor, text};
use crate::program::Program;
use crate::select::Filters;
use cover_runtime::format::{Output, args};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The keys that only merged files have. A list is a count and then its items.
pub(crate) mod keys {
    /// The ids of the runs, 16 bytes each: sorted, or with [`TESTS`], test after test.
    pub const RUNS: &str = "rust.runs";
    /// The names of the tests, compressed.
    pub const TESTS: &str = "rust.tests";
    /// The counters of each test, compressed.
    pub const TEST_HITS: &str = "rust.test-hits";
    /// When the last of the runs began.
    pub const LATEST_START: &str = "rust.latest-start";
    /// The list of hosts, if there are several.
    pub const HOSTS: &str = "rust.hosts";
    /// The list of the `-pkg` flags that the counters have been through.
    pub const FILTERS: &str = "rust.filters";
    /// The list of the builds in the meta file that none of the runs' programs contained.
    pub const ABSENT: &str = "rust.absent";
}

/// Args that are about to be written.
pub(crate) type OwnedArgs = BTreeMap<String, Vec<u8>>;

/// What the runs in one merged file have in common. Runs that differ here are never added up.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Group {
    pub program: Option<String>,
    pub commit: Option<String>,
    pub labels: BTreeMap<String, String>,
    /// The file holds only the packages that pass each of these.
    pub filters: Filters,
}

/// What Go records. A merge keeps each part if all its runs agree on it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct GoArgs {
    pub os: Option<Vec<u8>>,
    pub arch: Option<Vec<u8>>,
    pub command: Option<Vec<Vec<u8>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Facts {
    pub group: Group,
    /// With the empty name for runs that recorded none.
    pub hosts: BTreeSet<String>,
    /// Times are in Unix nanoseconds.
    pub start: u64,
    pub latest_start: u64,
    /// `None` while a run may be going on.
    pub end: Option<u64>,
    /// Indexes into the program's builds.
    pub absent: BTreeSet<u32>,
    pub go: GoArgs,
}

impl Facts {
    /// `written` is the time in the file's name, which is all that a Go run tells.
    pub fn read(args: &Args, written: Option<u64>) -> Result<Self, DecodeError> {
        let list = |key| Cursor::new(args.get(key).unwrap_or(&[0]), "args");
        let labels = args.0.iter().filter_map(|&(key, value)| {
            Some((
                text(key.strip_prefix(args::LABEL_PREFIX.as_bytes())?),
                text(value),
            ))
        });
        let mut hosts = BTreeSet::from_iter(list(keys::HOSTS).list(Cursor::text)?);
        if hosts.is_empty() {
            hosts.insert(args.get(args::HOST).map(text).unwrap_or_default());
        }
        let start = args.number(args::START)?.or(written).unwrap_or(0);
        let is_open = args.get(args::SNAPSHOT).is_some();
        let argument = |index| args.get(&format!("argv{index}")).map(<[u8]>::to_vec);
        Ok(Self {
            group: Group {
                program: args.get(args::PROGRAM).map(text),
                commit: args.get(args::COMMIT).map(text),
                labels: labels.collect(),
                filters: BTreeSet::from_iter(list(keys::FILTERS).list(Cursor::text)?),
            },
            hosts,
            start,
            latest_start: args.number(keys::LATEST_START)?.unwrap_or(start),
            end: args.number(args::END)?.or(written.filter(|_| !is_open)),
            absent: BTreeSet::from_iter(list(keys::ABSENT).list(Cursor::uleb32)?),
            go: GoArgs {
                os: args.get("GOOS").map(<[u8]>::to_vec),
                arch: args.get("GOARCH").map(<[u8]>::to_vec),
                command: args
                    .number("argc")?
                    .and_then(|count| (0..count).map(argument).collect()),
            },
        })
    }

    pub fn to_args(&self) -> OwnedArgs {
        let Group {
            program,
            commit,
            labels,
            filters,
        } = &self.group;
        let GoArgs { os, arch, command } = &self.go;
        let decimal = |number: u64| number.to_string().into_bytes();
        let put_text = |out: &mut dyn Output, text: &String| out.put_string(text.as_bytes());
        let several_hosts = self.hosts.len() > 1;
        let host = self
            .hosts
            .first()
            .filter(|host| !several_hosts && !host.is_empty());
        let known = [
            (args::PROGRAM, program.clone().map(String::into_bytes)),
            (args::COMMIT, commit.clone().map(String::into_bytes)),
            (args::HOST, host.cloned().map(String::into_bytes)),
            (args::START, Some(decimal(self.start))),
            (args::END, self.end.map(decimal)),
            (
                keys::LATEST_START,
                (self.latest_start != self.start).then(|| decimal(self.latest_start)),
            ),
            (
                keys::HOSTS,
                list(&self.hosts, put_text).filter(|_| several_hosts),
            ),
            (keys::FILTERS, list(filters, put_text)),
            (
                keys::ABSENT,
                list(&self.absent, |out, &build| out.put_uleb(build.into())),
            ),
            ("GOOS", os.clone()),
            ("GOARCH", arch.clone()),
            (
                "argc",
                command.as_ref().map(|words| decimal(words.len() as u64)),
            ),
        ];
        let known = known
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)));
        let labels = labels.iter().map(|(key, value)| {
            (
                format!("{}{key}", args::LABEL_PREFIX),
                value.clone().into_bytes(),
            )
        });
        let words = command.iter().flatten().enumerate();
        let words = words.map(|(index, word)| (format!("argv{index}"), word.clone()));
        known.chain(labels).chain(words).collect()
    }

    /// The builds of `program` that the programs of the runs contained.
    pub fn present<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = &'a Arc<Blob>> {
        let builds = (0..).zip(&program.builds);
        builds
            .filter(|(index, _)| !self.absent.contains(index))
            .map(|(_, build)| &build.blob)
    }

    /// The paths of the Go `main` packages among those builds.
    pub fn mains<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = &'a str> {
        self.present(program)
            .filter(|blob| blob.is_main)
            .map(|blob| &*blob.path)
    }

    /// Widens these facts to those of further runs of the same group.
    pub fn absorb(&mut self, other: Self) {
        self.hosts.extend(other.hosts);
        self.start = self.start.min(other.start);
        self.latest_start = self.latest_start.max(other.latest_start);
        self.end = self
            .end
            .zip(other.end)
            .map(|(ours, theirs)| ours.max(theirs));
        self.absent.retain(|build| other.absent.contains(build));
        keep_if_equal(&mut self.go.os, other.go.os);
        keep_if_equal(&mut self.go.arch, other.go.arch);
        keep_if_equal(&mut self.go.command, other.go.command);
    }
}

fn keep_if_equal<T: PartialEq>(ours: &mut Option<T>, theirs: Option<T>) {
    if *ours != theirs {
        *ours = None;
    }
}

/// The encoded list, unless it is empty.
fn list<T>(items: &BTreeSet<T>, put: impl Fn(&mut dyn Output, &T)) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    appender(&mut bytes).put_uleb(items.len() as u64);
    items
        .iter()
        .for_each(|item| put(&mut appender(&mut bytes), item));
    (!items.is_empty()).then_some(bytes)
}
