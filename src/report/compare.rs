//! Sets a report beside a diff, a baseline or the previous run.

use super::{Context, ReportArgs};
use anyhow::{Context as _, Result};
use covdata::{Data, ReadOptions};
use cover_report::diff::Diff;
use cover_report::gate::{Evidence, Failure};
use cover_report::model::{Changes, Patch, Report};
use cover_report::{PatchContext, Scope, Sources, git};
use std::collections::BTreeSet;
use std::path::Path;

/// What a report was built from, so that the other side of a comparison is built alike.
pub(super) struct Setting<'a> {
    pub args: &'a ReportArgs,
    pub context: &'a Context,
    pub sources: &'a Sources,
    pub scope: &'a Scope,
}

impl Setting<'_> {
    pub fn patch(&self, data: &Data, report: &Report) -> Result<Option<Patch>> {
        let &Self {
            args,
            context,
            sources,
            scope,
        } = self;
        let diff = match (&args.scope.diff, &args.scope.diff_file) {
            (Some(revision), _) => git::changes_since(sources.root(), revision, sources.commit())?,
            (None, Some(file)) => Diff::read(file)?,
            (None, None) => return Ok(None),
        };
        let workspace = &sources.workspace_of(data);
        let context = PatchContext {
            sources,
            scope,
            config: &context.config,
            data,
            workspace,
        };
        Ok(Some(Patch::new(report, &diff, &context)?))
    }

    /// The changes against the data in `dir`, and the reasons not to gate on them.
    pub fn baseline(&self, dir: &Path, report: &Report) -> Result<(Changes, Vec<Failure>)> {
        // Selections of runs are about the present data; a period, say, would leave out all of this.
        let options = ReadOptions {
            failure_mode: self.context.read_options.failure_mode,
            ..ReadOptions::default()
        };
        let data = self
            .args
            .read(&[dir.into()], &options)
            .context("cannot read the baseline")?;
        let before = Report::as_measured(&data, self.sources, self.scope)?;
        let evidence = Evidence::of(&data, self.context.ignore_run_fail);
        let doubts = evidence.gaps_in(&before, &format!("the baseline {}", dir.display()));
        if doubts.is_empty() && selections(&before) != selections(report) {
            eprintln!(
                "warning: the baseline ran a different selection of tests, which may explain a change"
            );
        }
        Ok((Changes::between(&before, report), doubts))
    }

    /// The changes since the previous run, if it is there and both ran the same tests to the end.
    pub fn since_last_run(&self, report: &Report) -> Option<Changes> {
        let dir = self.context.previous.clone().filter(|dir| dir.is_dir())?;
        let data = self.args.read(&[dir], &self.context.read_options).ok()?;
        let before = Report::as_measured(&data, self.sources, self.scope).ok()?;
        let passed = before
            .suites
            .iter()
            .chain(&report.suites)
            .all(|suite| suite.passed);
        let comparable =
            passed && !report.suites.is_empty() && selections(&before) == selections(report);
        comparable.then(|| Changes::between(&before, report))
    }
}

fn selections(report: &Report) -> BTreeSet<&str> {
    report
        .suites
        .iter()
        .map(|suite| &*suite.selection)
        .collect()
}
