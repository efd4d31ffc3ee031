//! What was found in a file and how its text is to change, before slots are assigned.

use super::source::Bytes;
use covdata::{Function, FunctionKind, Skip, SkipKind};
use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::rc::Rc;

/// Ends each number that a splice holds besides its slots, which tells it from the user's numbers.
pub const NUMBER_SUFFIX: &str = "__usize";

/// Why code has no counters.
#[derive(Clone, Debug)]
pub struct Reason {
    /// The class of reason.
    pub kind: SkipKind,
    /// The reason in words.
    pub words: Rc<str>,
}

impl Reason {
    /// A reason of that kind, in those words.
    pub fn new(kind: SkipKind, words: impl Into<Rc<str>>) -> Self {
        Self {
            kind,
            words: words.into(),
        }
    }

    /// Of two reasons, the one that takes code further out of the report; the first if equal.
    pub(crate) fn stronger(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        let strength = |reason: &Self| match reason.kind {
            SkipKind::NotMeasured => 0,
            SkipKind::Excluded => 1,
            SkipKind::NotCompiled => 2,
            SkipKind::OtherTarget => 3,
            SkipKind::Test => 4,
        };
        second.into_iter().chain(first).max_by_key(strength)
    }
}

/// A use of a macro that we do not know. Only its expansion tells whether code in it runs.
#[derive(Debug)]
pub struct Site {
    /// The macro, as `name!` or `#[name]`.
    pub name: String,
    /// The digest of the site's own tokens, apart from what is in braces.
    pub frame: [u8; 16],
    /// The lines of the whole use.
    pub lines: RangeInclusive<u32>,
    /// Whether the macro encloses whole items, so that dropping one amounts to a `cfg`.
    pub wraps_items: bool,
    /// Whether it is in the body of a private `macro_rules!`, and so expanded where that is used.
    pub is_in_macro: bool,
}

/// A `macro_rules!` definition.
#[derive(Debug)]
pub struct MacroDefinition {
    /// Its name, without the `!`.
    pub name: Box<str>,
    /// The digest of its rules.
    pub digest: [u8; 16],
    /// False if `cfg` removes it.
    pub is_compiled: bool,
    /// Whether each rule emits the functions that it is given, without looking into their bodies.
    pub keeps_functions: bool,
    /// Whether no rule can match on the statements or tokens of the code that it is given.
    pub takes_code_whole: bool,
}

/// A function, or a fragment of code outside one, and what may still keep it from being probed.
#[derive(Debug)]
pub struct Candidate {
    /// Its record; the file is filled in by the caller.
    pub function: Function,
    /// Why it gets no probes, if it does not.
    pub skip: Option<Reason>,
    /// The unknown macro around it.
    pub site: Option<Rc<Site>>,
    /// The private `macro_rules!` whose body it is in.
    pub in_macro: Option<Rc<str>>,
    /// The macro, as `name!` or `#[name]`, that the body of an exported macro hands it to.
    pub receiver: Option<Rc<str>>,
    /// Whether it is declared `const`.
    pub is_const: bool,
    pub(super) form: Form,
}

impl Candidate {
    /// Whether its probes are compiled as part of other crates.
    pub fn is_exported(&self) -> bool {
        self.form == Form::Exported
    }

    /// Gives it probes that suit a `const fn`, which a macro makes of it.
    pub fn make_const(&mut self) {
        (self.is_const, self.form) = (true, self.form.max(Form::Anywhere));
    }

    /// Takes away its probes.
    pub fn leave_out(&mut self, reason: Reason) {
        self.skip = Reason::stronger(self.skip.take(), Some(reason));
    }

    /// The entry that says it is not measured, unless it is, or there is nothing to tell.
    pub fn to_skip(&self) -> Option<Skip> {
        let (reason, detail) = (self.skip.as_ref()?, self.function.detail.as_ref()?);
        let is_test = reason.kind == SkipKind::Test;
        let starts = detail
            .regions
            .iter()
            .filter(|_| !is_test)
            .map(|region| region.span.start.line);
        let mut lines: Vec<u32> = starts.collect();
        lines.sort_unstable();
        lines.dedup();
        let function = (detail.kind == FunctionKind::Function).then(|| self.function.name.clone());
        let (span, kind, reason) = (detail.span, reason.kind, reason.words.to_string());
        (is_test || function.is_some() || !lines.is_empty()).then_some(Skip {
            span,
            kind,
            reason,
            function,
            lines,
        })
    }
}

/// How probes are spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// The fastest, for code that only runs at run time and in this crate.
    Fast,
    /// Also legal at compile time.
    Anywhere,
    /// Also legal in other crates, for the body of a macro.
    Exported,
}

/// Another file that this one brings into the crate.
#[derive(Debug)]
pub struct Child {
    /// Where it may be, relative to this file's directory, and how to read it if it is there.
    pub paths: Vec<(PathBuf, Role)>,
    /// Why its code is not measured, if it is not.
    pub skip: Option<Reason>,
    /// The unknown macro that it is declared in.
    pub site: Option<Rc<Site>>,
}

/// How a file is part of its crate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Items. Its `mod x;` is looked for in this subdirectory of the file's own, or beside it.
    Items(Option<String>),
    /// One expression, evaluated at run time or not.
    Expression {
        /// Whether the `include!` is in a function.
        at_run_time: bool,
    },
}

/// A path that the text names.
#[derive(Debug)]
pub struct PathMention {
    /// The path, relative to this file's directory or absolute.
    pub path: PathBuf,
    /// Whether the file is read as text or bytes, rather than compiled.
    pub is_data: bool,
    pub(super) bytes: Bytes,
}

#[derive(Clone, Debug)]
pub(super) enum Piece {
    Text(std::borrow::Cow<'static, str>),
    /// The statement that counts a unit.
    Probe(u32),
    /// The same where a thread may arrive without having passed another probe.
    FirstProbe(u32),
    /// The path of the crate's `__cover` module.
    Module,
    /// The number of a unit's slot.
    Slot(u32),
}

#[derive(Debug)]
pub(super) struct Edit {
    /// What is replaced; empty for an insertion.
    pub bytes: Bytes,
    pub piece: Piece,
    /// The candidate that needs it. Edits without one are always made.
    pub owner: Option<usize>,
}

/// The result of reading one file.
#[derive(Debug, Default)]
pub struct FilePlan {
    /// The code that could be probed.
    pub candidates: Vec<Candidate>,
    /// Other code without counters.
    pub skips: Vec<Skip>,
    /// The modules and included files.
    pub children: Vec<Child>,
    /// The paths that may need to be redirected.
    pub mentions: Vec<PathMention>,
    /// The ends of names of Rust files in other strings, which a macro may make a path of.
    pub file_endings: BTreeSet<Box<str>>,
    /// The names that live code may call as macros, each with the macro whose body has it.
    pub macro_uses: HashSet<(Option<Rc<str>>, Box<str>)>,
    /// Each `macro_rules!`.
    pub macros: Vec<MacroDefinition>,
    pub(super) calls: Vec<Bytes>,
    pub(super) edits: Vec<Edit>,
    pub(super) text: String,
}

/// How one candidate's probes are numbered.
#[derive(Clone, Copy, Debug)]
pub enum Slots {
    /// Its units have consecutive slots from this one.
    From(u32),
    /// Every probe has this number, by which it can be found in the macro-expanded crate.
    Marked(u64),
}

impl FilePlan {
    /// The probed text, or `None` if it would equal the original. It has the same lines.
    ///
    /// `slots` is asked about each candidate by index, and `redirect` about each mention.
    pub fn render(
        &self,
        slots: impl Fn(usize) -> Option<Slots>,
        redirect: impl Fn(&PathMention) -> Option<PathBuf>,
    ) -> Option<String> {
        let redirects: Vec<Edit> = (self.mentions.iter())
            .filter_map(|mention| {
                let newlines = self.text[mention.bytes.clone()]
                    .matches('\n')
                    .collect::<String>();
                let literal = format!("{:?}{newlines}", redirect(mention)?.to_str()?);
                Some(Edit {
                    bytes: mention.bytes.clone(),
                    piece: Piece::Text(literal.into()),
                    owner: None,
                })
            })
            .collect();
        let wanted = |edit: &&Edit| edit.owner.is_none_or(|owner| slots(owner).is_some());
        let mut edits: Vec<&Edit> = self.edits.iter().filter(wanted).chain(&redirects).collect();
        // Stable, so that edits at one place keep the order in which they nest.
        edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
        let (mut out, mut copied) = (String::with_capacity(self.text.len() * 2), 0);
        for edit in &edits {
            if edit.bytes.start < copied {
                continue;
            }
            out += &self.text[copied..edit.bytes.start];
            copied = edit.bytes.end;
            let owner = edit
                .owner
                .and_then(|owner| Some((self.candidates[owner].form, slots(owner)?)));
            write_piece(
                &mut out,
                &edit.piece,
                owner.unwrap_or((Form::Fast, Slots::From(0))),
            );
        }
        (!edits.is_empty()).then(|| out + &self.text[copied..])
    }

    /// The name and the text of each macro call.
    pub fn macro_calls(&self) -> impl Iterator<Item = (&str, &str)> {
        let texts = self.calls.iter().map(|bytes| &self.text[bytes.clone()]);
        texts.filter_map(|text| Some((text.split_once('!')?.0.trim_end(), text)))
    }

    /// The text without edits.
    pub fn text(&self) -> &str {
        &self.text
    }
}

fn write_piece(out: &mut String, piece: &Piece, (form, slots): (Form, Slots)) {
    let module = if form == Form::Exported {
        "$crate::__cover"
    } else {
        "crate::__cover"
    };
    let number = |unit: &u32| match slots {
        Slots::From(first) => u64::from(first + unit),
        Slots::Marked(mark) => mark,
    };
    let is_fast = form == Form::Fast && matches!(slots, Slots::From(_));
    _ = match piece {
        Piece::Text(text) => out.write_str(text),
        Piece::Probe(unit) if is_fast => write!(out, " ::__cover_rt::hit!({});", number(unit)),
        Piece::FirstProbe(unit) if is_fast => {
            write!(out, " ::__cover_rt::hit!(first {});", number(unit))
        }
        Piece::Probe(unit) | Piece::FirstProbe(unit) => {
            write!(out, " {module}::hit({});", number(unit))
        }
        Piece::Module => write!(out, " {module}"),
        Piece::Slot(unit) => write!(out, "{}", number(unit)),
    };
}
