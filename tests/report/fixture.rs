//! Makes the data of a crate from toy source, so that most tests need no compiler.
//!
//! A function runs from `fn` in the first column to `}` there. In it, a line that starts with a
//! letter begins a statement, which takes in the deeper lines after it. `if` and `?` are branches.

use covdata::{
    Branch, BranchKind, CrateInfo, Function, FunctionDetail, Mode, Package, Position, Region,
    RegionKind, Skip, SkipKind, SourceFile, SourceHash, Span, Suite, Unit,
};
use cover_runtime::format::{args, counters};
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

/// One run of one build of a crate.
#[derive(Clone)]
pub struct Crate {
    pub package: Package,
    pub mode: Mode,
    pub commit: Option<&'static str>,
    /// Whether `#[cfg(feature = "extra")]` holds.
    pub extra: bool,
    counters: Vec<Vec<u64>>,
}

impl Crate {
    pub fn new(name: &str) -> Self {
        let package = Package {
            path: name.into(),
            name: name.into(),
            module: name.into(),
            functions: Vec::new(),
            rust: Some(CrateInfo::default()),
        };
        Self {
            package,
            mode: Mode::Count,
            commit: None,
            extra: false,
            counters: Vec::new(),
        }
    }

    pub fn info(&mut self) -> &mut CrateInfo {
        self.package.rust.as_mut().unwrap()
    }

    pub fn at(self, commit: &'static str) -> Self {
        Self {
            commit: Some(commit),
            ..self
        }
    }

    /// Adds a file. `ran` has a line's number once for each time that its statement ran.
    pub fn file(mut self, path: &str, text: &str, ran: &[u32]) -> Self {
        let lines: Vec<_> = (1..).zip(text.lines()).collect();
        let mut skips = Vec::new();
        for (first, _) in lines
            .iter()
            .enumerate()
            .filter(|(_, (_, line))| line.starts_with("fn "))
        {
            let length = lines[first..]
                .iter()
                .position(|&(_, line)| line == "}")
                .unwrap();
            self.function(path, &lines[first..=first + length], ran, &mut skips);
        }
        self.info().files.push(SourceFile {
            path: path.into(),
            hash: SourceHash::of(text),
            skips,
        });
        self
    }

    fn function(&mut self, path: &str, lines: &[(u32, &str)], ran: &[u32], skips: &mut Vec<Skip>) {
        let lines: Vec<_> = lines
            .iter()
            .copied()
            .filter(|(_, line)| !line.trim().starts_with("//"))
            .collect();
        let tokens: String = lines.iter().map(|(_, line)| line.trim()).collect();
        let mut detail = FunctionDetail {
            span: span_of(&lines),
            hash: SourceHash::of(&tokens).0,
            ..Default::default()
        };
        let count = |line: u32| ran.iter().filter(|&&number| number == line).count() as u64;
        let (mut units, mut counters) = (Vec::new(), Vec::new());
        let mut unit = |span, statements, count| {
            units.push(Unit { span, statements });
            counters.push(count);
            counters.len() as u32 - 1
        };
        let mut statement_count = 0;
        for (index, &(number, line)) in lines.iter().enumerate().skip(1) {
            let (token, code) = (index as u32, line.trim());
            if code.starts_with(char::is_alphabetic) {
                let span = span_of(statement(&lines[index..]));
                if let Some((kind, reason)) = self.skip(lines[index - 1].1.trim(), code) {
                    skips.push(Skip {
                        span,
                        kind,
                        reason,
                        function: None,
                        lines: vec![number],
                    });
                    continue;
                }
                statement_count = count(number);
                let kind = if code.starts_with("unreachable!") {
                    RegionKind::Unreachable
                } else {
                    RegionKind::Statement
                };
                detail.regions.push(Region {
                    span,
                    token,
                    kind,
                    unit: unit(span, 1, statement_count),
                });
            }
            let (kind, columns, taken) = match (line.find("if "), line.find('?')) {
                (Some(at), _) => (
                    BranchKind::Condition,
                    at + 3..line.len() - 2,
                    count(lines[index + 1].0),
                ),
                (None, Some(at)) => (BranchKind::Try, at..at + 1, statement_count),
                (None, None) => continue,
            };
            let span = Span {
                start: position(number, columns.start),
                end: position(number, columns.end),
            };
            let (when_true, when_false) =
                (unit(span, 0, taken), unit(span, 0, statement_count - taken));
            detail.branches.push(Branch {
                span,
                token,
                kind,
                when_true,
                when_false,
            });
        }
        let name = lines[0].1["fn ".len()..].split('(').next().unwrap().into();
        self.package.functions.push(Function {
            name,
            file: path.into(),
            units,
            literal: false,
            detail: Some(detail),
        });
        self.counters.push(counters);
    }

    fn skip(&self, attribute: &str, code: &str) -> Option<(SkipKind, String)> {
        let cfg = || attribute[2..attribute.len() - 1].into();
        match attribute {
            r#"#[cfg(feature = "extra")]"# if !self.extra => Some((SkipKind::NotCompiled, cfg())),
            "#[cfg(windows)]" => Some((SkipKind::OtherTarget, cfg())),
            _ if code.starts_with("opaque!") => {
                Some((SkipKind::NotMeasured, "an unknown macro".into()))
            }
            _ => None,
        }
    }

    /// Writes the meta file alone, as for a crate that was built and never run. Returns its hash.
    pub fn save_build(&self, dir: &Path) -> String {
        let (name, content) = covdata::meta_file(self.mode, &[&self.package.encode()]);
        fs::create_dir_all(dir).unwrap();
        fs::write(dir.join(&name), content).unwrap();
        name["covmeta.".len()..].into()
    }

    pub fn save(&self, dir: &Path) {
        let (hash, id) = (self.save_build(dir), unique_id());
        let mut args = vec![(args::RUN_ID.as_bytes(), id.as_bytes())];
        args.extend(
            self.commit
                .map(|commit| (args::COMMIT.as_bytes(), commit.as_bytes())),
        );
        let mut bytes = Vec::new();
        let mut file = |more: &[u8]| bytes.extend_from_slice(more);
        counters::write_start(
            &mut file,
            &u128::from_str_radix(&hash, 16).unwrap().to_be_bytes(),
            &args,
        );
        let most = if self.mode == Mode::Set { 1 } else { u64::MAX };
        for (function, counts) in (0..).zip(&self.counters) {
            counters::write_record(
                &mut file,
                0,
                function,
                counts.iter().map(|&count| count.min(most)),
            );
        }
        counters::write_footer(&mut file);
        counters::finish(&mut bytes, self.counters.len() as u64, crc32fast::hash);
        let pid = u64::from_str_radix(&id, 16).unwrap();
        fs::write(dir.join(format!("covcounters.{hash}.{pid}.1")), bytes).unwrap();
    }
}

pub fn save_suite(dir: &Path, packages: &[&str], passed: bool) {
    let packages = packages.iter().map(|&name| name.into()).collect();
    let suite = Suite {
        id: unique_id(),
        selection: "test".into(),
        packages,
        passed,
        ..Suite::default()
    };
    suite.write(dir).unwrap();
}

fn unique_id() -> String {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    format!("{:032x}", NEXT.fetch_add(1, Ordering::Relaxed))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The first of `lines`, with those that belong to it.
fn statement<'a>(lines: &'a [(u32, &'a str)]) -> &'a [(u32, &'a str)] {
    let depth = indent(lines[0].1);
    let belongs = |(_, line): &&(u32, &str)| {
        indent(line) > depth || (indent(line) == depth && line.trim().starts_with([')', '}']))
    };
    &lines[..=lines[1..].iter().take_while(belongs).count()]
}

fn span_of(lines: &[(u32, &str)]) -> Span {
    let (first, last) = (lines[0], lines[lines.len() - 1]);
    Span {
        start: position(first.0, indent(first.1)),
        end: position(last.0, last.1.len()),
    }
}

fn position(line: u32, offset: usize) -> Position {
    Position {
        line,
        column: offset as u32 + 1,
    }
}
