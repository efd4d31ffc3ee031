//! Writes sources and their coverage data, to try reports at sizes that are slow to compile.
//!
//! ```sh
//! cargo run --release --example synthetic-data -- /tmp/big --lines 1000000
//! covdata report -i /tmp/big/data --source-root /tmp/big --html
//! ```

use clap::Parser;
use covdata::{
    Branch, BranchKind, CrateInfo, Function, FunctionDetail, Mode, Package, Position, Region,
    RegionKind, SourceFile, SourceHash, Span, Test, TestKind, Unit,
};
use cover_runtime::format::{Output, args, counters};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Parser)]
struct Size {
    /// Gets the sources, and the data in `data`
    directory: PathBuf,
    /// The lines of source
    #[arg(long, default_value_t = 10_000)]
    lines: u32,
    /// The lines of each file
    #[arg(long, default_value_t = 500)]
    file_lines: u32,
    /// The files of each crate
    #[arg(long, default_value_t = 100)]
    crate_files: usize,
    /// The tests, each with a run of its own; 0 gives one run of no test
    #[arg(long, default_value_t = 0)]
    tests: u32,
}

const FUNCTION: &str = "\
/// Weighs the entries of `table` that are under a limit, and says so if none is.
pub fn NAME(table: &HashMap<String, u64>, limit: u64) -> Result<u64, Error> {
    let found = table.values().filter(|&&value| value < limit).count();
    if found == 0 {
        return Err(Error::Empty(format!(\"nothing under {limit}\")));
    }
    let total: u64 = table.values().sum();
    Ok(total / found as u64 + 1)
}

";
const LINES: u32 = 10;
/// Each statement's first line, column, last line and unit. Units 1 and 2 are the branch's too.
const STATEMENTS: [(u32, u32, u32, u32); 5] = [
    (3, 5, 3, 0),
    (4, 5, 6, 0),
    (5, 9, 5, 1),
    (7, 5, 7, 2),
    (8, 5, 8, 2),
];

fn function(path: &str, name: String, lines_before: u32) -> Function {
    let at = |line, column| Position {
        line: lines_before + line,
        column,
    };
    let span = |first, column, last: u32| {
        let text = FUNCTION.lines().nth(last as usize - 1).unwrap_or_default();
        Span {
            start: at(first, column),
            end: at(last, text.len() as u32 + 1),
        }
    };
    let regions = STATEMENTS.map(|(first, column, last, unit)| Region {
        span: span(first, column, last),
        token: first,
        kind: RegionKind::Statement,
        unit,
    });
    let branch = Branch {
        span: Span {
            start: at(4, 8),
            end: at(4, 18),
        },
        token: 4,
        kind: BranchKind::Condition,
        when_true: 1,
        when_false: 2,
    };
    Function {
        units: [0, 2, 3]
            .map(|index| Unit {
                span: regions[index].span,
                statements: 1,
            })
            .into(),
        detail: Some(FunctionDetail {
            span: span(2, 1, 9),
            hash: SourceHash::of(&name).0,
            regions: regions.into(),
            branches: vec![branch],
            ..FunctionDetail::default()
        }),
        name,
        file: path.into(),
        literal: false,
    }
}

fn write_crate(size: &Size, number: usize, files: &[u32]) -> anyhow::Result<Package> {
    let name = format!("crate{number}");
    let (mut functions, mut sources) = (Vec::new(), Vec::new());
    fs::create_dir_all(size.directory.join(&name).join("src"))?;
    for file in files {
        let path = format!("{name}/src/file{file}.rs");
        let mut text = String::new();
        for index in 0..size.file_lines / LINES {
            let name = format!("weigh_{file}_{index}");
            text += &FUNCTION.replace("NAME", &name);
            functions.push(function(&path, name, index * LINES));
        }
        fs::write(size.directory.join(&path), &text)?;
        sources.push(SourceFile {
            path,
            hash: SourceHash::of(&text),
            skips: Vec::new(),
        });
    }
    let rust = Some(CrateInfo {
        files: sources,
        ..CrateInfo::default()
    });
    Ok(Package {
        path: name.clone(),
        name: name.clone(),
        module: name,
        functions,
        rust,
    })
}

struct Bytes(Vec<u8>);

impl Output for Bytes {
    fn put(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }
}

/// A test enters about one function in thirty, and no two functions have the same tests.
fn write_run(
    data: &Path,
    meta: &[u8; 16],
    packages: &[Package],
    test: Option<u32>,
) -> anyhow::Result<()> {
    let number = test.unwrap_or(0);
    let id = format!("{:032x}", number + 1);
    let (package, binary) = ("crate0".to_owned(), format!("suite{}", number % 4));
    let credit = Test {
        package,
        binary,
        kind: TestKind::Integration,
        name: format!("checks::case_{number}"),
    }
    .to_arg();
    let mut labels = vec![(args::RUN_ID.as_bytes(), id.as_bytes())];
    labels.extend(test.map(|_| (args::TEST.as_bytes(), credit.as_bytes())));

    let (mut file, mut records) = (Bytes(Vec::new()), 0);
    let mut random = fastrand::Rng::with_seed(number.into());
    counters::write_start(&mut file, meta, &labels);
    for (package, Package { functions, .. }) in (0..).zip(packages) {
        for index in 0..functions.len() as u32 {
            if random.u8(..30) < if test.is_some() { 1 } else { 27 } {
                let units = [true, index % 3 == 0, true].map(u64::from);
                counters::write_record(&mut file, package, index, units.into_iter());
                records += 1;
            }
        }
    }
    counters::write_footer(&mut file);
    counters::finish(&mut file.0, records, crc32fast::hash);
    let name = format!(
        "{}{:032x}.1.{number}",
        counters::PREFIX,
        u128::from_be_bytes(*meta)
    );
    Ok(fs::write(data.join(name), file.0)?)
}

fn main() -> anyhow::Result<()> {
    let size = Size::parse();
    let files: Vec<u32> = (0..size.lines.div_ceil(size.file_lines)).collect();
    let crates = files.chunks(size.crate_files).enumerate();
    let packages = crates.map(|(number, files)| write_crate(&size, number, files));
    let packages = packages.collect::<anyhow::Result<Vec<_>>>()?;

    let blobs: Vec<_> = packages.iter().map(Package::encode).collect();
    let (name, content) =
        covdata::meta_file(Mode::Set, &Vec::from_iter(blobs.iter().map(Vec::as_slice)));
    let data = size.directory.join("data");
    fs::create_dir_all(&data)?;
    fs::write(data.join(&name), content)?;
    let meta = u128::from_str_radix(&name[name.len() - 32..], 16)?.to_be_bytes();
    match size.tests {
        0 => write_run(&data, &meta, &packages, None),
        tests => (0..tests).try_for_each(|test| write_run(&data, &meta, &packages, Some(test))),
    }
}
