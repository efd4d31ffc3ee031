//! What follows from all of a crate's `macro_rules!` and their uses, taken together.

use super::settings::short_digest;
use super::sources::Sources;
use crate::rewrite::{Candidate, MacroDefinition, Reason};
use covdata::{FunctionKind, SkipKind};
use std::collections::{HashMap, HashSet};

impl Sources {
    pub fn macro_definitions(&self) -> impl Iterator<Item = &MacroDefinition> {
        self.files.iter().flat_map(|file| &file.plan.macros)
    }

    /// Stands for every call of the crate's own macros, which decide what their bodies expand to.
    pub fn digest_of_macro_calls(&self) -> String {
        let own: HashSet<&str> = self.macro_definitions().map(|it| &*it.name).collect();
        let calls = self.files.iter().flat_map(|file| file.plan.macro_calls());
        let own_calls = calls.filter_map(|(name, text)| own.contains(name).then_some(text));
        short_digest(own_calls.collect::<String>())
    }

    /// Whether `name!` is a macro of this crate whose expansion probes cannot steer.
    pub fn takes_code_whole(&self, name: &str) -> bool {
        let own = |definition: &&MacroDefinition| name.strip_suffix('!') == Some(&definition.name);
        let mut definitions = self.macro_definitions().filter(own).peekable();
        definitions.peek().is_some() && definitions.all(|it| it.takes_code_whole)
    }

    /// A private macro that nothing calls is never compiled.
    pub(super) fn skip_unused_macros(&mut self) {
        let mut calls = HashMap::<_, Vec<_>>::new();
        for (user, name) in self.files.iter().flat_map(|file| &file.plan.macro_uses) {
            calls.entry(user.as_deref()).or_default().push(&**name);
        }
        let (mut used, mut pending) = (HashSet::<String>::new(), vec![None]);
        while let Some(user) = pending.pop() {
            let names = calls.remove(&user).unwrap_or_default();
            let new = names.into_iter().filter(|&name| used.insert(name.into()));
            pending.extend(new.map(Some));
        }
        self.leave_out_where(|candidate| {
            let name = candidate.in_macro.as_deref()?;
            let words = || format!("`{name}!` is never used");
            (!used.contains(name)).then(|| Reason::new(SkipKind::NotCompiled, words()))
        });
    }

    /// Of what an exported macro hands to another, only functions that are sure to be kept whole
    /// have probes.
    pub(super) fn skip_unsafe_handovers(&mut self) {
        // It only joins names.
        let mut is_safe = HashMap::from([("paste!".to_owned(), true)]);
        for definition in self.macro_definitions().filter(|it| it.is_compiled) {
            *is_safe
                .entry(format!("{}!", definition.name))
                .or_insert(true) &= definition.keeps_functions;
        }
        self.leave_out_where(|candidate| {
            let receiver = candidate.receiver.as_deref()?;
            let is_function = candidate.function.detail.as_ref()?.kind == FunctionKind::Function;
            let words = || format!("an exported macro passes it to `{receiver}`");
            (!is_function || is_safe.get(receiver) != Some(&true))
                .then(|| Reason::new(SkipKind::NotMeasured, words()))
        });
    }

    /// Takes away the probes of each candidate for which there is a reason.
    pub fn leave_out_where(&mut self, reason: impl Fn(&Candidate) -> Option<Reason>) {
        let files = self.files.iter_mut();
        for candidate in files.flat_map(|file| &mut file.plan.candidates) {
            if let Some(reason) = reason(candidate) {
                candidate.leave_out(reason);
            }
        }
    }
}
