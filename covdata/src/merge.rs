//! Adding runs up into a few files.

use crate::output::{Files, in_directory, is_bundle_output};
use crate::program::Program;
use crate::scan::{Request, Scan};
use crate::sum::{self, Grouping, Relocation};
use crate::{Error, Mode, Note, ReadOptions};
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What becomes of the programs in a merge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Programs {
    /// Each keeps its own meta file.
    #[default]
    Separate,
    /// All share one, as with Go's `-pcombine`.
    Combined,
}

/// Sums the selected runs of `inputs` into `output`: a directory, a `.tar` or `.tar.zst` bundle, or
/// `-` for a tar stream on standard output.
///
/// A bundle is replaced. A directory keeps the runs that it holds, whatever `options` select, and
/// may be one of the inputs. Either way each run is counted once, the result appears whole or not
/// at all, and its bytes depend only on which runs it holds.
pub fn merge(
    inputs: &[PathBuf],
    output: &Path,
    options: &ReadOptions,
    programs: Programs,
) -> Result<Vec<Note>, Error> {
    let request = Request::new(inputs, options, Grouping::ByDay);
    if is_bundle_output(output) {
        let mut scan = request.scan()?;
        let is_lossy = options.selects()
            || scan
                .notes
                .iter()
                .any(|note| matches!(note, Note::Skipped(_)));
        if is_lossy {
            refuse_as_input(output, inputs)?;
        }
        merged_files(&mut scan, programs)?.write_bundle(output)?;
        return Ok(scan.notes);
    }
    in_directory(output, |home| {
        let mut scan = Request {
            home: Some(&home.path),
            ..request
        }
        .scan()?;
        home.commit(&merged_files(&mut scan, programs)?, &scan.replaced)?;
        Ok(scan.notes)
    })
}

/// Fails if `output` is one of `inputs`, or lies in one.
pub(crate) fn refuse_as_input(output: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    let is_stream = |path: &Path| path.as_os_str() == "-";
    let absolute = std::path::absolute(output)
        .ok()
        .filter(|_| !is_stream(output));
    let existing =
        absolute.and_then(|output| output.ancestors().find_map(|path| path.canonicalize().ok()));
    let mut inputs = inputs
        .iter()
        .filter(|input| !is_stream(input))
        .filter_map(|input| input.canonicalize().ok());
    match existing {
        Some(existing) if inputs.any(|input| existing.starts_with(input)) => {
            Err(Error::OutputIsInput(output.to_owned()))
        }
        _ => Ok(()),
    }
}

fn merged_files(scan: &mut Scan, programs: Programs) -> Result<Files, Error> {
    let mode = scan.common_mode();
    // Counts that exist nowhere else are not turned into flags. Reading them gives the same answer.
    let spares_counts = mode == Mode::Set && scan.home_has_counts;
    let mode_of = |program: &Program| {
        if spares_counts && program.mode != Mode::Set {
            Mode::Count
        } else {
            mode
        }
    };

    let mut targets = HashMap::new();
    if programs == Programs::Combined {
        for mode in [Mode::Set, Mode::Count, Mode::Atomic] {
            let members: Vec<_> = scan
                .programs
                .iter()
                .map(|program| &**program)
                .filter(|program| mode_of(program) == mode)
                .collect();
            if !members.is_empty() {
                let union = Arc::new(Relocation::to(Arc::new(Program::union(&members, mode)?)));
                targets.extend(
                    members
                        .iter()
                        .map(|program| (program.key(), Arc::clone(&union))),
                );
            }
        }
    } else {
        for namesakes in scan.programs.chunk_by(|a, b| a.hash == b.hash) {
            for program in namesakes
                .iter()
                .filter(|program| program.mode != mode_of(program) || namesakes.len() > 1)
            {
                let renamed = program.derive(mode_of(program), |_| true);
                targets.insert(program.key(), Arc::new(Relocation::to(Arc::new(renamed))));
            }
        }
    }
    if !targets.is_empty() {
        for program in &mut scan.programs {
            *program = Arc::clone(
                targets
                    .get(&program.key())
                    .map_or(program, |target| &target.program),
            );
        }
        scan.sums.par_iter_mut().for_each(|sum| {
            targets
                .get(&sum.program.key())
                .into_iter()
                .for_each(|target| sum.relocate(target))
        });
        scan.sums = sum::fold(std::mem::take(&mut scan.sums), Grouping::ByDay);
    }
    scan.files()
}

impl Scan {
    /// The files that hold what was scanned, but for the runs that are still being written in the home.
    pub(crate) fn files(&mut self) -> Result<Files, Error> {
        self.sums
            .retain(|sum| sum.finished || !sum.runs().all(|run| self.resident.contains(&run)));
        Files::encode(&self.programs, &self.sums, &self.suites, &mut self.notes)
    }
}
