//! A counter file or live file, as the runs that it holds.

use crate::codec::counters::{self, Args};
use crate::codec::records::Records;
use crate::codec::{live, per_test};
use crate::error::require;
use crate::facts::{Facts, keys};
use crate::hits::Hits;
use crate::program::Program;
use crate::source::{Kind, Name};
use crate::{DecodeError, Test};
use cover_runtime::format::args;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

/// Equal for copies of a run, and only for them.
pub(crate) type RunId = u128;

/// How far the runs in a file have come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RunState {
    /// One run that has ended.
    Finished,
    /// One run that could still count: a live file or a snapshot.
    Unfinished,
    /// The sum of some finished runs.
    Merged,
}

/// Runs whose counters cannot be told apart: all in a file, or all of one test.
#[derive(Clone)]
pub(crate) struct Part {
    pub test: Option<Test>,
    pub runs: Vec<RunId>,
}

pub(crate) enum Counters<'a> {
    /// Those of the only part.
    Records(Records<'a>),
    /// Those of the only part, from a live file.
    Decoded(Hits),
    /// Those of each part, compressed.
    ByTest(&'a [u8]),
}

impl Counters<'_> {
    /// The counters of each of the file's `parts` parts.
    pub fn into_hits(self, parts: usize, program: &Program) -> Result<Vec<Hits>, DecodeError> {
        match self {
            Self::Records(records) => Ok(vec![records.hits(program)?]),
            Self::Decoded(hits) => Ok(vec![hits]),
            Self::ByTest(table) => per_test::decode_hits(table, parts, program.units),
        }
    }
}

pub(crate) struct RunFile<'a> {
    pub state: RunState,
    pub facts: Facts,
    /// At least one, each with at least one run.
    pub parts: Vec<Part>,
    pub counters: Counters<'a>,
}

impl<'a> RunFile<'a> {
    pub fn decode(file: &'a [u8], name: &Name, program: &Program) -> Result<Self, DecodeError> {
        let Kind::Counters { time, .. } = name.kind else {
            let (args, hits) = live::decode(file, program)?;
            let id = run_id(&args)?.filter(|id| name.kind == Kind::Live { run: *id });
            let id = id.ok_or(DecodeError::Invalid(
                "its run id is not the one in its name",
            ))?;
            let (facts, parts) = (Facts::read(&args, None)?, only_part(&args, vec![id])?);
            return Ok(Self {
                state: RunState::Unfinished,
                facts,
                parts,
                counters: Counters::Decoded(hits),
            });
        };
        let (args, records) = counters::decode(file, &program.hash)?;
        let (state, runs) = match (args.get(keys::RUNS), run_id(&args)?) {
            (Some(ids), _) => {
                let (ids, rest) = ids.as_chunks();
                require(
                    !ids.is_empty() && rest.is_empty(),
                    "its list of runs is malformed",
                )?;
                (
                    RunState::Merged,
                    ids.iter().copied().map(RunId::from_be_bytes).collect(),
                )
            }
            (None, Some(id)) if args.get(args::SNAPSHOT).is_some() => {
                (RunState::Unfinished, vec![id])
            }
            (None, Some(id)) => (RunState::Finished, vec![id]),
            (None, None) => (
                RunState::Finished,
                vec![xxh3_128_with_seed(file, xxh3_64(name.text.as_bytes()))],
            ),
        };
        let (parts, counters) = match args.get(keys::TESTS).zip(args.get(keys::TEST_HITS)) {
            Some((names, table)) => {
                let tests = per_test::decode_names(names, runs.len())?;
                let mut runs = runs.into_iter();
                let part = |(test, own)| Part {
                    test: Some(test),
                    runs: runs.by_ref().take(own).collect(),
                };
                (
                    tests.into_iter().map(part).collect(),
                    Counters::ByTest(table),
                )
            }
            None => (only_part(&args, runs)?, Counters::Records(records)),
        };
        Ok(Self {
            state,
            facts: Facts::read(&args, Some(time))?,
            parts,
            counters,
        })
    }
}

fn only_part(args: &Args, runs: Vec<RunId>) -> Result<Vec<Part>, DecodeError> {
    Ok(vec![Part {
        test: args
            .get(args::TEST)
            .map(per_test::decode_name)
            .transpose()?,
        runs,
    }])
}

pub(crate) fn run_id(args: &Args) -> Result<Option<RunId>, DecodeError> {
    let parse = |digits| hex::FromHex::from_hex(digits).map(RunId::from_be_bytes);
    let id = args.get(args::RUN_ID).map(parse).transpose();
    id.map_err(|_| DecodeError::Invalid("its run id is malformed"))
}
