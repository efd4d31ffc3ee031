//! What a file's name says.

use crate::run_file::RunId;
use crate::suite;
use cover_runtime::format::{Hash, counters, live, meta};

/// The name of a coverage file, without a directory.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Name {
    pub text: Box<str>,
    pub kind: Kind,
    /// The meta hash. Zeros for a suite.
    pub hash: Hash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Meta,
    Counters {
        /// 0 in what `covdata` writes.
        process: u64,
        time: u64,
    },
    Live {
        run: RunId,
    },
    Suite,
}

impl Name {
    pub fn parse(text: &str) -> Option<Self> {
        let hash = |digits: &str| <Hash as hex::FromHex>::from_hex(digits).ok();
        let (kind, hash) = if let Some(rest) = text.strip_prefix(counters::PREFIX) {
            let (digits, rest) = rest.split_once('.')?;
            let (process, time) = rest.split_once('.')?;
            (
                Kind::Counters {
                    process: decimal(process)?,
                    time: decimal(time)?,
                },
                hash(digits)?,
            )
        } else if let Some(rest) = text.strip_prefix(live::PREFIX) {
            let (digits, run) = rest.split_once('.')?;
            (
                Kind::Live {
                    run: RunId::from_be_bytes(hash(run)?),
                },
                hash(digits)?,
            )
        } else if let Some(digits) = text.strip_prefix(meta::PREFIX) {
            (Kind::Meta, hash(digits)?)
        } else {
            suite::check_id(text.strip_prefix(suite::PREFIX)?).ok()?;
            (Kind::Suite, Hash::default())
        };
        Some(Self {
            text: text.into(),
            kind,
            hash,
        })
    }

    /// Whether a name that does not parse suggests counters that someone has renamed.
    pub fn suggests_counters(text: &str) -> bool {
        text.starts_with(counters::PREFIX) || text.starts_with(live::PREFIX)
    }

    pub fn is_from_tool(&self) -> bool {
        matches!(self.kind, Kind::Counters { process: 0, .. })
    }

    pub fn holds_runs(&self) -> bool {
        matches!(self.kind, Kind::Counters { .. } | Kind::Live { .. })
    }

    /// What all the files that a program writes for one run share: the meta hash, and the number
    /// that stands for the process in a counter file's name.
    pub fn writer(&self) -> Option<(Hash, u64)> {
        let process = match self.kind {
            Kind::Counters {
                process: process @ 1..,
                ..
            } => process,
            Kind::Live { run } => u64::from(((run >> 96) as u32).swap_bytes() / 2),
            _ => return None,
        };
        Some((self.hash, process))
    }
}

fn decimal(digits: &str) -> Option<u64> {
    let valid = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    valid.then(|| digits.parse().unwrap_or(u64::MAX))
}
