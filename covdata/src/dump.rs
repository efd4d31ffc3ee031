//! Go's `debugdump`: every unit of every program, with its count.

use crate::scan::{Request, Scan};
use crate::sum::{self, Grouping};
use crate::{Error, Note, Package, ReadOptions};
use cover_runtime::format::meta;
use std::io::{self, Write};
use std::path::PathBuf;

/// Everything in some inputs, program by program.
pub struct Dump {
    pods: Vec<Pod>,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

struct Pod {
    /// The lines about the program and its files.
    heading: String,
    packages: Vec<Package>,
    /// By slot.
    counters: Vec<u64>,
}

impl Dump {
    /// Reads as [`crate::Data::read`] does.
    pub fn read(inputs: &[PathBuf], options: &ReadOptions) -> Result<Self, Error> {
        let request = Request {
            describes_files: true,
            ..Request::new(inputs, options, Grouping::All)
        };
        let Scan {
            sums,
            programs,
            mut counted,
            notes,
            ..
        } = request.scan()?;
        counted.sort_by_cached_key(|(_, path, _)| {
            (
                inputs.iter().position(|input| path.starts_with(input)),
                path.clone(),
            )
        });
        let mut pods = Vec::new();
        for program in &programs {
            let granularity = if program.granularity == meta::PER_BLOCK {
                "perblock"
            } else {
                "perfunc"
            };
            let mut heading = format!(
                "Cover mode: {}\nCover granularity: {granularity}\n",
                program.mode.name()
            );
            for (_, path, go) in counted.iter().filter(|(key, ..)| *key == program.key()) {
                heading += &format!("data file {}", path.display());
                for (key, value) in [("GOOS", &go.os), ("GOARCH", &go.arch)] {
                    heading.extend(
                        value
                            .as_ref()
                            .map(|value| format!(" {key}={}", String::from_utf8_lossy(value))),
                    );
                }
                let words = go
                    .command
                    .as_ref()
                    .filter(|words| !words.is_empty())
                    .map(|words| words.join(&b' '));
                heading.extend(words.map(|words| {
                    format!("  program args: [{}]\n", String::from_utf8_lossy(&words))
                }));
                heading.push('\n');
            }
            let shares = sums
                .iter()
                .filter(|sum| sum.program.key() == program.key())
                .flat_map(|sum| sum.shares.values());
            let counters = sum::total(shares, program).to_dense(program.units);
            let packages = program
                .builds
                .iter()
                .map(|build| build.blob.package())
                .collect::<Result<_, _>>()?;
            pods.push(Pod {
                heading,
                packages,
                counters,
            });
        }
        Ok(Self { pods, notes })
    }

    /// Writes the dump, with `only_live` leaving out the functions that did not run.
    pub fn write(&self, out: &mut dyn Write, only_live: bool) -> io::Result<()> {
        let (mut all, mut covered) = (0, 0);
        for pod in &self.pods {
            out.write_all(pod.heading.as_bytes())?;
            let mut rest = &pod.counters[..];
            for Package {
                path,
                name,
                module,
                functions,
                ..
            } in &pod.packages
            {
                let mut is_introduced = false;
                for function in functions {
                    let counters = rest
                        .split_off(..function.units.len())
                        .expect("each unit has a counter");
                    let is_shown = !only_live || counters.iter().any(|&count| count > 0);
                    if is_shown {
                        if !std::mem::replace(&mut is_introduced, true) {
                            writeln!(
                                out,
                                "\nPackage path: {path}\nPackage name: {name}\nModule path: {module}"
                            )?;
                        }
                        writeln!(
                            out,
                            "\nFunc: {}\nSrcfile: {}\nLiteral: {}",
                            function.name, function.file, function.literal
                        )?;
                    }
                    for (index, (unit, &count)) in function.units.iter().zip(counters).enumerate() {
                        let (start, end, statements) =
                            (unit.span.start, unit.span.end, u64::from(unit.statements));
                        if is_shown {
                            writeln!(
                                out,
                                "{index}: L{}:C{} -- L{}:C{} NS={statements} = {count}",
                                start.line, start.column, end.line, end.column
                            )?;
                        }
                        all += statements;
                        covered += if count > 0 { statements } else { 0 };
                    }
                }
            }
        }
        writeln!(out, "totalStmts: {all} coveredStmts: {covered}")
    }
}
