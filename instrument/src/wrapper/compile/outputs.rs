//! What is written for a crate besides its probed text.

use super::Unit;
use crate::rewrite::Candidate;
use crate::wrapper::error::{At, Error};
use crate::wrapper::files_read::read_dep_info;
use crate::wrapper::memory::Layout;
use crate::wrapper::settings::{KEY_VARIABLE, STAMP_VARIABLE};
use crate::wrapper::sources::Sources;
use crate::wrapper::{diagnostics, record, safety_net};
use covdata::{CrateInfo, Package};
use std::collections::HashSet;
use std::path::Path;
use std::{env, fs};

impl Unit<'_> {
    /// Writes the description of the crate, which its module includes and the report reads.
    pub(super) fn write_blob(&self, sources: &Sources) -> Result<(), Error> {
        let (invocation, flavor) = (self.rustc.invocation, &self.settings.flavor);
        let path = self.rustc.unit_dir.join(record::BLOB);
        let host = flavor
            .compiler
            .lines()
            .find_map(|line| line.strip_prefix("host: "));
        let package = Package {
            path: self.package_path.clone(),
            name: invocation.crate_name.clone(),
            module: env::var("CARGO_PKG_NAME").unwrap_or_default(),
            ..Package::default()
        };
        let info = CrateInfo {
            workspace: flavor.workspace_in_repository.clone(),
            target: invocation
                .value("--target")
                .or(host)
                .unwrap_or_default()
                .to_owned(),
            features: self.options.cfg.features(),
            mcdc: flavor.mcdc,
            files: Vec::new(),
        };
        if sources.files.iter().all(|file| file.name.is_none()) {
            _ = fs::remove_file(&path);
            return Ok(());
        }
        fs::write(&path, record::describe(sources, package, info).encode()).at(&path)
    }

    /// The text of the crate's `__cover` module.
    pub(super) fn module(&self, layout: &Layout) -> String {
        let flavor = &self.settings.flavor;
        let commit = env::var(STAMP_VARIABLE)
            .ok()
            .filter(|_| flavor.fallback_dir.is_none())
            .unwrap_or_default();
        let marker = format!(
            "\0rustcover-v1\0{}\0{commit}\0{}\0",
            if flavor.count { "count" } else { "set" },
            self.package_path
        );
        let extents: String = layout
            .extents
            .iter()
            .map(|extent| format!("{} + {} ", extent.start, extent.length))
            .collect();
        format!(
            "::__cover_rt::define!({});\n\
             ::__cover_rt::describe!({:?}, [{extents}], marker: {marker:?}.as_bytes(), commit: {commit:?}, fallback_directory: {:?},);\n",
            layout.slots,
            self.rustc.unit_dir.join(record::BLOB).to_string_lossy(),
            flavor
                .fallback_dir
                .as_deref()
                .unwrap_or(Path::new(""))
                .to_string_lossy(),
        )
    }

    /// Makes Cargo watch the user's files rather than ours, and records what was built.
    pub(super) fn finish(&mut self, sources: &Sources, left_out: &[String]) -> Result<(), Error> {
        let invocation = self.rustc.invocation;
        let mut dep_info = read_dep_info(&self.rustc)?;
        // Files that `cfg` removed are described in the blob, so a change to them counts too.
        let listed: HashSet<_> = dep_info
            .inputs
            .iter()
            .filter_map(|path| sources.find(&self.rustc.base.join(path)))
            .collect();
        let unlisted = sources
            .files
            .iter()
            .enumerate()
            .filter(|(index, file)| file.name.is_some() && !listed.contains(index));
        dep_info
            .inputs
            .extend(unlisted.map(|(_, file)| file.location.clone()));
        dep_info.depend_on(STAMP_VARIABLE);
        if invocation.codegen("extra-filename").is_none() {
            dep_info.depend_on(KEY_VARIABLE);
        }
        record::note_inputs(self.rustc.unit_dir, &dep_info.inputs, self.rustc.base)?;
        let mut candidates = sources.files.iter().flat_map(|file| &file.plan.candidates);
        if candidates.any(Candidate::is_exported) {
            dep_info.inputs.push(self.plain_macros.path.clone());
        }
        dep_info.write(&invocation.dep_info())?;
        record::note_outputs(self.rustc.unit_dir, &dep_info.outputs)?;
        let warning = (!left_out.is_empty())
            .then(|| diagnostics::warning(&safety_net::explanation(left_out)));
        self.stderr
            .write_all(warning.unwrap_or_default().as_bytes())
            .at(Path::new("stderr"))
    }
}
