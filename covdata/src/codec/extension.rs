//! The end of a blob, which Go ignores. Numbers are LEB128, and strings are indexes into the
//! blob's table. Lines and tokens are stored as the difference from the one before, modulo 2^32.

use super::appender;
use super::cursor::{Cursor, text};
use super::strings::{Strings, StringsBuilder};
use crate::error::{require, require_version};
use crate::{
    Branch, BranchKind, Condition, CrateInfo, Decision, DecodeError, Function, FunctionDetail,
    FunctionKind, Next, Package, Position, Region, RegionKind, Skip, SkipKind, SourceFile,
    SourceHash, Span,
};
use cover_runtime::format::Output;

const VERSION: u32 = 1;

/// An enum that is stored as its position in a list. The lists may only grow at their ends.
trait Kind: Copy + PartialEq + 'static {
    const CODES: &[Self];
}

impl Kind for bool {
    const CODES: &[Self] = &[false, true];
}

impl Kind for SkipKind {
    const CODES: &[Self] = &[
        Self::Test,
        Self::Excluded,
        Self::NotMeasured,
        Self::NotCompiled,
        Self::OtherTarget,
    ];
}

impl Kind for FunctionKind {
    const CODES: &[Self] = &[Self::Function, Self::Fragment];
}

impl Kind for RegionKind {
    const CODES: &[Self] = &[Self::Statement, Self::Arm, Self::Closure, Self::Unreachable];
}

impl Kind for BranchKind {
    const CODES: &[Self] = &[Self::Condition, Self::Pattern, Self::Try];
}

/// The last line and token of a list, from which the next are measured.
#[derive(Clone, Copy, Default)]
struct Previous {
    line: u32,
    token: u32,
}

pub(super) fn write<'a>(builds: &'a [Package], strings: &mut StringsBuilder<'a>, to: &mut Vec<u8>) {
    let mut writer = Writer {
        out: appender(to),
        strings,
    };
    writer.number(VERSION);
    writer.list(builds, Writer::build);
}

struct Writer<'a, 's, O> {
    out: O,
    strings: &'s mut StringsBuilder<'a>,
}

impl<'a, O: Output> Writer<'a, '_, O> {
    fn number(&mut self, value: u32) {
        self.out.put_uleb(value.into());
    }

    fn step(&mut self, value: u32, previous: &mut u32) {
        self.number(value.wrapping_sub(std::mem::replace(previous, value)));
    }

    fn text(&mut self, text: &'a str) {
        let index = self.strings.index(text);
        self.number(index);
    }

    fn kind<K: Kind>(&mut self, kind: K) {
        let code = K::CODES.iter().position(|&known| known == kind);
        self.number(code.expect("every kind is listed") as u32);
    }

    fn list<T>(&mut self, items: &'a [T], mut item: impl FnMut(&mut Self, &'a T)) {
        self.number(items.len() as u32);
        items.iter().for_each(|value| item(self, value));
    }

    fn optional<T>(&mut self, value: &'a Option<T>, item: impl FnMut(&mut Self, &'a T)) {
        self.list(value.as_slice(), item);
    }

    fn span(&mut self, Span { start, end }: Span, line: &mut u32) {
        self.step(start.line, line);
        self.number(start.column);
        self.number(end.line.wrapping_sub(start.line));
        self.number(end.column);
    }

    fn build(&mut self, build: &'a Package) {
        self.optional(&build.rust, Self::crate_info);
        self.text(&build.name);
        self.text(&build.module);
        self.list(&build.functions, |writer, function| {
            writer.optional(&function.detail, Self::detail);
        });
    }

    fn crate_info(&mut self, info: &'a CrateInfo) {
        self.text(&info.workspace);
        self.text(&info.target);
        self.list(&info.features, |writer, feature| writer.text(feature));
        self.kind(info.mcdc);
        self.list(&info.files, |writer, file| {
            writer.text(&file.path);
            writer.out.put(&file.hash.0);
            let mut line = 0;
            writer.list(&file.skips, |writer, skip| writer.skip(skip, &mut line));
        });
    }

    fn skip(&mut self, skip: &'a Skip, line: &mut u32) {
        self.span(skip.span, line);
        self.kind(skip.kind);
        self.text(&skip.reason);
        self.optional(&skip.function, |writer, name| writer.text(name));
        let mut previous = *line;
        self.list(&skip.lines, |writer, &line| {
            writer.step(line, &mut previous)
        });
    }

    fn detail(&mut self, detail: &'a FunctionDetail) {
        let mut start = Previous::default();
        self.span(detail.span, &mut start.line);
        self.out.put(&detail.hash);
        self.kind(detail.kind);
        let mut previous = start;
        self.list(&detail.regions, |writer, region| {
            writer.span(region.span, &mut previous.line);
            writer.step(region.token, &mut previous.token);
            writer.kind(region.kind);
            writer.number(region.unit);
        });
        previous = start;
        self.list(&detail.branches, |writer, branch| {
            writer.span(branch.span, &mut previous.line);
            writer.step(branch.token, &mut previous.token);
            writer.kind(branch.kind);
            writer.number(branch.when_true);
            writer.number(branch.when_false);
        });
        self.list(&detail.decisions, |writer, decision| {
            writer.span(decision.span, &mut start.line);
            writer.list(&decision.conditions, |writer, condition| {
                writer.number(condition.branch);
                writer.edge(condition.when_true);
                writer.edge(condition.when_false);
            });
            writer.optional(&decision.first_vector, |writer, &unit| writer.number(unit));
        });
    }

    fn edge(&mut self, next: Next) {
        self.out.put_uleb(match next {
            Next::Outcome(value) => value.into(),
            Next::Condition(index) => u64::from(index) + 2,
        });
    }
}

type Decoded<T> = Result<T, DecodeError>;

/// The number of builds, and whether the first is of a Rust crate.
pub(super) fn outline(mut cursor: Cursor) -> Decoded<(usize, bool)> {
    require_version("package extension", cursor.uleb()?, VERSION)?;
    let builds = cursor.count(1)?;
    require(builds > 0, "a package has no builds")?;
    Ok((builds, cursor.flag()?))
}

/// Shares `functions` out among the builds that the extension describes.
pub(super) fn read(
    mut cursor: Cursor,
    strings: &Strings,
    path: u32,
    functions: Vec<Function>,
) -> Decoded<Vec<Package>> {
    const UNEVEN: &str = "a package's extension does not describe its functions";
    require_version("package extension", cursor.uleb()?, VERSION)?;
    let mut functions = functions.into_iter();
    let builds = cursor.list(|cursor| {
        let rust = optional(cursor, |cursor| crate_info(cursor, strings))?;
        Ok(Package {
            path: strings.get(path).map(text)?,
            name: strings.next_text(cursor)?,
            module: strings.next_text(cursor)?,
            functions: cursor.list(|cursor| {
                let mut function = functions.next().ok_or(DecodeError::Invalid(UNEVEN))?;
                function.detail = optional(cursor, |cursor| detail(cursor, function.units.len()))?;
                require(function.detail.is_some() == rust.is_some(), UNEVEN)?;
                Ok(function)
            })?,
            rust,
        })
    })?;
    require(functions.next().is_none() && cursor.rest.is_empty(), UNEVEN)?;
    Ok(builds)
}

fn optional<T>(
    cursor: &mut Cursor,
    item: impl FnOnce(&mut Cursor) -> Decoded<T>,
) -> Decoded<Option<T>> {
    cursor.flag()?.then(|| item(cursor)).transpose()
}

fn step(cursor: &mut Cursor, previous: &mut u32) -> Decoded<u32> {
    *previous = previous.wrapping_add(cursor.uleb32()?);
    Ok(*previous)
}

fn kind<K: Kind>(cursor: &mut Cursor) -> Decoded<K> {
    let known = K::CODES.get(cursor.uleb32()? as usize);
    known
        .copied()
        .ok_or(DecodeError::Invalid("a kind of code is unknown"))
}

fn index(cursor: &mut Cursor, length: usize) -> Decoded<u32> {
    let index = cursor.uleb32()?;
    require(
        (index as usize) < length,
        "a unit or branch index is out of range",
    )?;
    Ok(index)
}

fn span(cursor: &mut Cursor, line: &mut u32) -> Decoded<Span> {
    let start = Position {
        line: step(cursor, line)?,
        column: cursor.uleb32()?,
    };
    let line = start.line.wrapping_add(cursor.uleb32()?);
    Ok(Span {
        start,
        end: Position {
            line,
            column: cursor.uleb32()?,
        },
    })
}

fn crate_info(cursor: &mut Cursor, strings: &Strings) -> Decoded<CrateInfo> {
    Ok(CrateInfo {
        workspace: strings.next_text(cursor)?,
        target: strings.next_text(cursor)?,
        features: cursor.list(|cursor| strings.next_text(cursor))?,
        mcdc: kind(cursor)?,
        files: cursor.list(|cursor| {
            let mut line = 0;
            Ok(SourceFile {
                path: strings.next_text(cursor)?,
                hash: SourceHash(*cursor.array()?),
                skips: cursor.list(|cursor| skip(cursor, strings, &mut line))?,
            })
        })?,
    })
}

fn skip(cursor: &mut Cursor, strings: &Strings, line: &mut u32) -> Decoded<Skip> {
    let span = span(cursor, line)?;
    let mut previous = *line;
    Ok(Skip {
        span,
        kind: kind(cursor)?,
        reason: strings.next_text(cursor)?,
        function: optional(cursor, |cursor| strings.next_text(cursor))?,
        lines: cursor.list(|cursor| step(cursor, &mut previous))?,
    })
}

fn detail(cursor: &mut Cursor, units: usize) -> Decoded<FunctionDetail> {
    require(units > 0, "a Rust function has no unit for its entry")?;
    let mut start = Previous::default();
    let mut detail = FunctionDetail {
        span: span(cursor, &mut start.line)?,
        hash: *cursor.array()?,
        kind: kind(cursor)?,
        ..FunctionDetail::default()
    };
    let mut previous = start;
    detail.regions = cursor.list(|cursor| {
        Ok(Region {
            span: span(cursor, &mut previous.line)?,
            token: step(cursor, &mut previous.token)?,
            kind: kind(cursor)?,
            unit: index(cursor, units)?,
        })
    })?;
    previous = start;
    detail.branches = cursor.list(|cursor| {
        Ok(Branch {
            span: span(cursor, &mut previous.line)?,
            token: step(cursor, &mut previous.token)?,
            kind: kind(cursor)?,
            when_true: index(cursor, units)?,
            when_false: index(cursor, units)?,
        })
    })?;
    detail.decisions = cursor.list(|cursor| {
        let decision = Decision {
            span: span(cursor, &mut start.line)?,
            conditions: cursor.list(|cursor| {
                let branch = index(cursor, detail.branches.len())?;
                Ok(Condition {
                    branch,
                    when_true: edge(cursor)?,
                    when_false: edge(cursor)?,
                })
            })?,
            first_vector: optional(cursor, |cursor| index(cursor, units))?,
        };
        let paths = decision
            .paths()
            .ok_or(DecodeError::Invalid("a decision is not a graph"))?;
        let fits = |first| paths <= units as u64 - u64::from(first);
        require(
            decision.first_vector.is_none_or(fits),
            "a decision has too few units",
        )?;
        Ok(decision)
    })?;
    Ok(detail)
}

fn edge(cursor: &mut Cursor) -> Decoded<Next> {
    Ok(match cursor.uleb32()? {
        value @ 0..2 => Next::Outcome(value == 1),
        code => Next::Condition(code - 2),
    })
}
