//! Adds candidates, units, regions, branches and edits to the plan.

use super::plan::{Candidate, Edit, NUMBER_SUFFIX, Piece, Reason};
use super::source::{Bytes, Tokens};
use super::walker::Walker;
use covdata::{
    Branch, BranchKind, Function, FunctionDetail, FunctionKind, Region, RegionKind, Skip, SkipKind,
    Unit,
};
use md5::{Digest, Md5};

pub(super) fn text(text: impl Into<std::borrow::Cow<'static, str>>) -> Piece {
    Piece::Text(text.into())
}

impl Walker<'_> {
    /// Makes the code in `bytes` a candidate of its own for as long as `walk` runs.
    pub fn candidate(
        &mut self,
        name: &str,
        kind: FunctionKind,
        bytes: &Bytes,
        walk: impl FnOnce(&mut Self),
    ) {
        let (span, tokens) = (self.source.span(bytes), self.source.tokens_in(bytes));
        let marked = self
            .markers
            .excluding_function(span.start.line, span.end.line);
        let marked = marked.map(|marker| Reason::new(SkipKind::Excluded, marker));
        let in_test_file = self
            .is_test_path
            .then(|| Reason::new(SkipKind::Test, "test code"));
        let index = self.plan.candidates.len();
        let detail = FunctionDetail {
            span,
            hash: self.digest(&self.scope.owner, tokens.clone()),
            kind,
            ..Default::default()
        };
        let name = format!("{}{}{name}", self.scope.path, self.scope.owner);
        let literal = kind == FunctionKind::Fragment;
        self.scoped(|walker| {
            walker.skip_as(marked);
            walker.plan.candidates.push(Candidate {
                function: Function {
                    name: name.clone(),
                    literal,
                    detail: Some(detail),
                    ..Default::default()
                },
                skip: Reason::stronger(walker.scope.skip.clone(), in_test_file),
                site: walker.scope.site.clone(),
                in_macro: walker
                    .scope
                    .transcriber
                    .as_ref()
                    .and_then(|body| body.private_name.clone()),
                receiver: walker.scope.receiver.clone(),
                is_const: false,
                form: walker.scope.form,
            });
            if !literal {
                (walker.scope.path, walker.scope.owner) =
                    (format!("{name}::").into(), Default::default());
            }
            (walker.scope.open, walker.scope.locals) = (Some((index, tokens.start)), None);
            walker.entered_from_anywhere(walk);
        });
        if let Some(detail) = &mut self.plan.candidates[index].function.detail {
            detail.regions.sort_by_key(|region| region.span.start);
        }
    }

    /// Walks code that may be the first that a thread runs.
    pub fn entered_from_anywhere(&mut self, walk: impl FnOnce(&mut Self)) {
        let start = self.plan.edits.len();
        walk(self);
        let first = (self.plan.edits[start..].iter_mut()).find_map(|edit| match edit.piece {
            Piece::Probe(unit) | Piece::FirstProbe(unit) => Some((edit, unit)),
            _ => None,
        });
        if let Some((edit, unit)) = first {
            edit.piece = Piece::FirstProbe(unit);
        }
    }

    /// Walks code that gets no probes, to learn its lines and what it declares.
    pub fn skipped(&mut self, reason: Reason, bytes: &Bytes, walk: impl FnOnce(&mut Self)) {
        self.scoped(|walker| {
            walker.skip_as(Some(reason));
            match walker.scope.open {
                Some(_) => walker.candidate("{skipped}", FunctionKind::Fragment, bytes, walk),
                None => walk(walker),
            }
        });
    }

    pub fn digest(&self, prefix: &str, tokens: impl IntoIterator<Item = usize>) -> [u8; 16] {
        let mut words = prefix.to_owned();
        for index in tokens {
            words.extend([" ", self.source.word(index)]);
        }
        Md5::digest(words).into()
    }

    pub fn function(&mut self) -> Option<&mut Function> {
        Some(&mut self.plan.candidates[self.scope.open?.0].function)
    }

    pub fn detail(&mut self) -> Option<&mut FunctionDetail> {
        self.function()?.detail.as_mut()
    }

    /// Adds a unit without statements. Its probe is for the caller to place.
    pub fn unit(&mut self, bytes: &Bytes) -> u32 {
        let span = self.source.span(bytes);
        self.function().map_or(0, |function| {
            function.units.push(Unit {
                span,
                statements: 0,
            });
            function.units.len() as u32 - 1
        })
    }

    fn token_number(&self, offset: usize) -> u32 {
        self.scope.open.map_or(0, |(_, first)| {
            self.source.token_at(offset).saturating_sub(first) as u32
        })
    }

    /// Records that `unit` counts how often the code in `bytes` begins.
    pub fn region(&mut self, bytes: &Bytes, kind: RegionKind, unit: u32) {
        let (span, token) = (self.source.span(bytes), self.token_number(bytes.start));
        if let Some(marker) = self
            .markers
            .excluding_line(span.start.line)
            .filter(|_| self.scope.skip.is_none())
        {
            let rest_of_line = self.source.text[bytes.clone()]
                .find('\n')
                .map_or(bytes.end, |length| bytes.start + length);
            let (lines, reason) = (vec![span.start.line], marker.to_owned());
            let span = self.source.span(&(bytes.start..rest_of_line));
            return self.plan.skips.push(Skip {
                span,
                kind: SkipKind::Excluded,
                reason,
                function: None,
                lines,
            });
        }
        let kind = if self.is_unreachable(self.source.tokens_in(bytes)) {
            RegionKind::Unreachable
        } else {
            kind
        };
        let Some(function) = self.function() else {
            return;
        };
        let shared = &mut function.units[unit as usize];
        shared.span = match shared.statements {
            0 => span,
            _ => covdata::Span {
                start: shared.span.start,
                end: shared.span.end.max(span.end),
            },
        };
        shared.statements += 1;
        function.detail.iter_mut().for_each(|detail| {
            detail.regions.push(Region {
                span,
                token,
                kind,
                unit,
            })
        });
    }

    fn is_unreachable(&self, mut tokens: Tokens) -> bool {
        if self.source.word(tokens.start) == "{" {
            tokens = self.source.inside(tokens.start);
        }
        while ["std", "core", ":"].contains(&self.source.word(tokens.start)) {
            tokens.start += 1;
        }
        self.source.reads(tokens.start, &["unreachable", "!"])
            && self.source.inside(tokens.start + 2).end + 2 >= tokens.end
    }

    /// Adds a branch's two units, true first, and returns the first with the branch's index.
    /// There is no index if the branch is excluded.
    pub fn branch(&mut self, bytes: &Bytes, kind: BranchKind) -> (u32, Option<u32>) {
        // Go takes units with equal ranges for one.
        let edge = if kind == BranchKind::Try {
            bytes.start
        } else {
            bytes.end
        };
        let (when_true, when_false) = (self.unit(bytes), self.unit(&(edge..edge)));
        let (span, token) = (self.source.span(bytes), self.token_number(bytes.start));
        // A literal or `cfg!` can only ever go one way.
        let words = self.source.tokens_in(bytes);
        let is_constant = ["true", "false"].contains(&&self.source.text[bytes.clone()])
            || words
                .clone()
                .find(|&index| self.source.word(index) != "!")
                .is_some_and(|index| {
                    self.source.reads(index, &["cfg", "!"])
                        && self.source.inside(index + 2).end + 1 == words.end
                });
        let is_recorded = !is_constant && !self.markers.excludes_branch(span.start.line);
        let index = self.detail().filter(|_| is_recorded).map(|detail| {
            detail.branches.push(Branch {
                span,
                token,
                kind,
                when_true,
                when_false,
            });
            detail.branches.len() as u32 - 1
        });
        (when_true, index)
    }

    pub fn insert(&mut self, offset: usize, pieces: impl IntoIterator<Item = Piece>) {
        pieces
            .into_iter()
            .for_each(|piece| self.replace(offset..offset, piece));
    }

    pub fn replace(&mut self, bytes: Bytes, piece: Piece) {
        if let Some((owner, _)) = self.scope.open {
            self.plan.edits.push(Edit {
                bytes,
                piece,
                owner: Some(owner),
            });
        }
    }

    /// Where to put text that opens around the code at `offset`.
    pub fn before(&self, offset: usize) -> usize {
        // The previous token of a macro's body may be outside the repetition that this is in.
        if self.scope.transcriber.is_some() {
            offset
        } else {
            self.source.before(offset)
        }
    }

    /// Marks `offset`, where a statement could begin, as the place for [`Self::local`].
    pub fn keep_room_for_locals(&mut self, offset: usize) {
        self.scope.locals = self.scope.open.map(|_| self.plan.edits.len());
        self.insert(offset, [text("")]);
    }

    /// Puts a declaration ahead of the current statement, where it changes no scope, if it can.
    pub fn declare(&mut self, declaration: &str) -> bool {
        let room = self
            .scope
            .locals
            .map(|index| &mut self.plan.edits[index].piece);
        let Some(Piece::Text(declarations)) = room else {
            return false;
        };
        if !declarations.contains(declaration) {
            *declarations.to_mut() += declaration;
        }
        true
    }

    /// Declares a mutable integer, and returns its name.
    pub fn local(&mut self, initial: u32) -> Option<String> {
        self.locals_named += 1;
        let name = format!("__cover_{}", self.locals_named);
        self.declare(&format!(" let mut {name} = {initial}{NUMBER_SUFFIX};"))
            .then_some(name)
    }
}
