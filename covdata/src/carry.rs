//! Carrying the runs of tests over to a later build, in which the functions they ran are unchanged.

use crate::blob::{Blob, Blobs};
use crate::hits::Hits;
use crate::program::Program;
use crate::scan::Request;
use crate::sum::{Grouping, Share, Sum};
use crate::{Error, Function, ReadOptions, Test, write_atomically};
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

impl Function {
    /// Equal for two builds of a function whose units stand for the same code, wherever in its
    /// file it is. It is not to be stored.
    pub fn shape(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.file, &self.name, self.units.len()).hash(&mut hasher);
        if let Some(detail) = &self.detail {
            detail.hash.hash(&mut hasher);
            detail
                .regions
                .iter()
                .for_each(|region| (region.token, region.unit).hash(&mut hasher));
            detail
                .branches
                .iter()
                .for_each(|it| (it.token, it.when_true, it.when_false).hash(&mut hasher));
        }
        hasher.finish()
    }
}

/// Writes into `dir` the runs of `inputs` as if they had been of the packages in `blobs`.
///
/// `rename` gives the present name of each test that is to be kept. Runs without a test are kept.
/// Counts are lost only for functions without one of equal [`Function::shape`] in `blobs`.
pub fn carry_tests(
    inputs: &[PathBuf],
    blobs: &[Vec<u8>],
    dir: &Path,
    rename: impl Fn(&Test) -> Option<Test>,
) -> Result<(), Error> {
    let seen = Blobs::default();
    let mut later = Vec::new();
    for bytes in blobs {
        let blob = seen.intern(bytes, dir).map_err(Error::in_file(dir))?;
        later.push((shapes(&blob)?, blob));
    }
    let mut moves = HashMap::new();
    for sum in Request::new(inputs, &ReadOptions::default(), Grouping::All)
        .scan()?
        .sums
    {
        for build in &sum.program.builds {
            if let Entry::Vacant(entry) = moves.entry(build.blob.key) {
                entry.insert(Move::of(&build.blob, &later)?);
            }
        }
        let moves: Vec<_> = sum
            .program
            .builds
            .iter()
            .map(|build| moves[&build.blob.key].as_ref())
            .collect();
        let Some(sum) = carry(sum, &moves, &rename)? else {
            continue;
        };
        write_atomically(&dir.join(sum.program.file_name()), |file| {
            sum.program.write(file)
        })?;
        let (name, bytes) = sum.encode(&sum.total());
        write_atomically(&dir.join(name), |file| file.write_all(&bytes))?;
    }
    Ok(())
}

/// The first unit of each function, by its shape and how many of that shape precede it.
type Shapes = HashMap<(u64, usize), u32>;

fn shapes(blob: &Blob) -> Result<Shapes, Error> {
    let mut shapes = Shapes::new();
    for (function, &start) in blob.package()?.functions.iter().zip(&blob.starts) {
        let shape = function.shape();
        let twins = (0..)
            .take_while(|&twin| shapes.contains_key(&(shape, twin)))
            .count();
        shapes.insert((shape, twins), start);
    }
    Ok(shapes)
}

/// Where the functions of a build are in its successor.
struct Move {
    to: Arc<Blob>,
    /// From first unit to first unit.
    starts: HashMap<u32, u32>,
}

impl Move {
    /// A library has two builds of one path, with and without `cfg(test)`. The likest is taken.
    fn of(blob: &Blob, later: &[(Shapes, Arc<Blob>)]) -> Result<Option<Self>, Error> {
        let own = shapes(blob)?;
        let candidates = later
            .iter()
            .filter(|(_, to)| to.path == blob.path)
            .map(|(shapes, to)| Self {
                to: Arc::clone(to),
                starts: own
                    .iter()
                    .filter_map(|(shape, &start)| Some((start, *shapes.get(shape)?)))
                    .collect(),
            });
        Ok(candidates.max_by_key(|it| it.starts.len()))
    }
}

/// `moves` has an entry for each build of the sum's program.
fn carry(
    mut sum: Sum,
    moves: &[Option<&Move>],
    rename: &impl Fn(&Test) -> Option<Test>,
) -> Result<Option<Sum>, Error> {
    let successors = moves.iter().flatten().map(|it| Arc::clone(&it.to));
    let successors = Program::new(
        sum.program.mode,
        sum.program.granularity,
        successors.collect(),
    );
    let program = Program::union(
        &[&successors.map_err(Error::in_file(Path::new("the later build")))?],
        sum.program.mode,
    )?;
    let bases: HashMap<_, _> = program
        .builds
        .iter()
        .map(|build| (build.blob.key, build.base))
        .collect();
    let mut shares = BTreeMap::new();
    for (test, Share { runs, hits }) in std::mem::take(&mut sum.shares) {
        let Some(test) = test.map_or(Some(None), |test| rename(&test).map(Some)) else {
            continue;
        };
        let moved = sum
            .program
            .locate(&hits)
            .filter_map(|(build, unit, count)| {
                let (moved, (_, units)) = (
                    moves[build]?,
                    sum.program.builds[build].blob.function_at(unit as u32),
                );
                Some((
                    bases[&moved.to.key]
                        + moved.starts.get(&units.start)?
                        + (unit as u32 - units.start),
                    count,
                ))
            });
        // A run's id stands for its counters, which are now of another program.
        let salt = u128::from_le_bytes(program.hash) ^ u128::from_le_bytes(sum.program.hash);
        let runs = runs.iter().map(|run| run ^ salt).collect();
        shares.insert(
            test,
            Share {
                runs,
                hits: Hits::from_unordered(moved.collect()),
            },
        );
    }
    sum.facts.absent.clear();
    let is_left = !shares.is_empty() && !program.builds.is_empty();
    Ok(is_left.then(|| Sum {
        program: Arc::new(program),
        shares,
        ..sum
    }))
}
