//! Expands the crate to learn what its text does not tell.

use super::Unit;
use crate::rewrite::{Reason, Slots};
use crate::wrapper::diagnostics::Message;
use crate::wrapper::error::{At, Error};
use crate::wrapper::expansion::{Marks, Questions};
use crate::wrapper::invocation::joined;
use crate::wrapper::marks;
use crate::wrapper::rustc::{Probes, Reaction};
use crate::wrapper::settings::short_digest;
use crate::wrapper::sources::Sources;
use crate::wrapper::toolchain::Runtime;
use covdata::SkipKind;
use std::fs;

/// Stands for the `__cover` module, so that the names in probes resolve.
const EMPTY_MODULE: &str = "pub fn hit(_: u64) {} pub fn tried(_: u64) {} pub trait Tried {}";

/// The crate with its macros expanded, or the errors that prevent that.
type Expansion = Result<String, Vec<Message>>;

impl Unit<'_> {
    /// Leaves out the code that unknown macros do not simply run.
    pub(super) fn ask_unknown_macros(
        &mut self,
        sources: &mut Sources,
        runtime: &Runtime,
    ) -> Result<(), Error> {
        let mut questions = Questions::new(sources, &self.circumstances(), &self.memory.verdicts);
        while let marks = questions.marks()
            && !marks.is_empty()
        {
            match self.expand_with(&marks, sources, runtime)? {
                Ok(expanded) => {
                    questions.answer(&expanded, self.options.edition);
                    let groups = questions.visible_to_macros(&marks, sources);
                    for group in self.steering(groups, &expanded, sources, runtime)? {
                        questions.overrule(&group);
                    }
                }
                Err(errors) if questions.reject(&errors, sources, self.rustc.base) => {}
                Err(_) => break,
            }
        }
        self.memory.verdicts = questions.apply(sources);
        Ok(())
    }

    /// The groups of probes that change more of the expansion than themselves, as when a macro
    /// counts statements. `expanded` has them all.
    fn steering(
        &self,
        groups: Vec<Marks>,
        expanded: &str,
        sources: &Sources,
        runtime: &Runtime,
    ) -> Result<Vec<Marks>, Error> {
        if groups.is_empty() {
            return Ok(groups);
        }
        let digest = |expanded: &str| marks::digest_without_probes(expanded, self.options.edition);
        let digest_with = |marks: &Marks| {
            let expanded = self.expand_with(marks, sources, runtime)?;
            Ok::<_, Error>(expanded.ok().as_deref().map(digest))
        };
        let plain = digest_with(&Marks::new())?;
        // The difference may be that of code which is left out already, or a macro's random numbers.
        if Some(digest(expanded)) == plain
            || digest_with(
                &groups
                    .iter()
                    .flatten()
                    .map(|(id, mark)| (*id, *mark))
                    .collect(),
            )? == plain
            || digest_with(&Marks::new())? != plain
        {
            return Ok(Vec::new());
        }
        let mut steering = Vec::new();
        for group in groups {
            steering.extend((digest_with(&group)? != plain).then_some(group));
        }
        Ok(steering)
    }

    /// Leaves out the files that a macro also includes as data, which must be as the user wrote them.
    ///
    /// Where we can work out the path of an `include_str!`, we point it at the original instead.
    pub(super) fn ask_about_files(
        &mut self,
        sources: &mut Sources,
        runtime: &Runtime,
    ) -> Result<(), Error> {
        let endings: Vec<_> = sources
            .files
            .iter()
            .flat_map(|file| &file.plan.file_endings)
            .collect();
        let is_named = |&index: &usize| {
            let path = sources.files[index].path.to_string_lossy();
            endings.iter().any(|ending| path.ends_with(&***ending))
        };
        let suspects: Vec<_> = (0..sources.files.len()).filter(is_named).collect();
        if suspects.is_empty() {
            return Ok(());
        }
        let paths: Vec<_> = sources.files.iter().map(|file| &file.location).collect();
        let (circumstances, calls) = (self.circumstances(), sources.digest_of_macro_calls());
        let key = short_digest(format!("{circumstances}{calls}{endings:?}{paths:?}"));
        if self.memory.data_files.0 != key {
            let probes = Probes {
                marked_files: &suspects,
                ..self.probes(&|_| None, runtime, EMPTY_MODULE.into())
            };
            // If the crate does not expand, compiling it will say why.
            let Ok(expanded) = self.expand(sources, &probes)? else {
                return Ok(());
            };
            let is_quoted =
                |&index: &usize| marks::is_in_literal(index, &expanded, self.options.edition);
            self.memory.data_files = (key, suspects.into_iter().filter(is_quoted).collect());
        }
        for &index in &self.memory.data_files.1 {
            // Any probe in the crate needs a line at the end of its root.
            let (files, words) = match index {
                0 => (
                    &mut sources.files[..],
                    "a macro includes the text of the crate's root",
                ),
                _ => (
                    &mut sources.files[index..=index],
                    "a macro includes the text of its file",
                ),
            };
            let reason = Reason::new(SkipKind::NotMeasured, words);
            for candidate in files.iter_mut().flat_map(|file| &mut file.plan.candidates) {
                candidate.leave_out(reason.clone());
            }
        }
        Ok(())
    }

    /// Everything outside the sources that an expansion depends on.
    fn circumstances(&self) -> String {
        let modified = |path| fs::metadata(path).and_then(|it| it.modified()).ok();
        let dependencies: Vec<_> = self.rustc.invocation.externs().map(modified).collect();
        format!("{:?}{dependencies:?}", self.options.cfg)
    }

    fn expand_with(
        &self,
        marks: &Marks,
        sources: &Sources,
        runtime: &Runtime,
    ) -> Result<Expansion, Error> {
        let slots = |id| marks.get(&id).copied().map(Slots::Marked);
        self.expand(sources, &self.probes(&slots, runtime, EMPTY_MODULE.into()))
    }

    fn expand(&self, sources: &Sources, probes: &Probes) -> Result<Expansion, Error> {
        let path = self.rustc.unit_dir.join("expanded.rs");
        let mut job = self.rustc.prepare(sources, Some(probes))?;
        job.drop_options(&["--emit", "--out-dir", "-Cincremental", "-Cextra-filename"]);
        job.arguments
            .extend(["-Zunpretty=expanded".into(), joined("-o", &path)]);
        let outcome = self
            .rustc
            .run(&job, true, &mut |_, _| Ok(Reaction::Taken))?;
        let expanded = match outcome.status.is_some_and(|status| status.success()) {
            true => Ok(fs::read_to_string(&path).at(&path)?),
            false => Err(outcome.errors),
        };
        _ = fs::remove_file(path);
        Ok(expanded)
    }
}
