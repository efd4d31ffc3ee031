//! The steps of compiling one measured crate.

mod asking;
mod outputs;

use super::error::{At, Error};
use super::files_read::learn_files;
use super::invocation::Invocation;
use super::memory::Memory;
use super::plain_macros::PlainMacros;
use super::rustc::{Outcome, Probes, Reaction, Rustc};
use super::settings::{MeasuredPackage, Settings, short_digest};
use super::sources::{Naming, Sources, location};
use super::toolchain::{self, Runtime};
use super::{record, safety_net};
use crate::rewrite::{Options, Reason, Slots};
use covdata::SkipKind;
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitStatus;
use std::{env, fs};

/// The most times that the compiler's list of files may send us back to the start.
const MAX_ATTEMPTS: usize = 16;

struct Unit<'a> {
    settings: &'a Settings,
    rustc: Rustc<'a>,
    naming: Naming<'a>,
    options: Options<'a>,
    package_path: String,
    memory: Memory,
    plain_macros: PlainMacros,
    stderr: &'a mut (dyn Write + Send),
    /// Cargo starts the crate's dependents on this notice, and must get it only once.
    metadata_announced: bool,
}

pub(super) fn compile(
    settings: &Settings,
    package: &MeasuredPackage,
    invocation: &Invocation,
    wrappers: &[OsString],
    stderr: &mut (dyn Write + Send),
) -> Result<ExitStatus, Error> {
    let flavor = &settings.flavor;
    let identity = short_digest(format!(
        "{:?}{:?}",
        invocation.out_dir,
        invocation.codegen("metadata")
    ));
    let identity = format!(
        "{identity}{}",
        invocation.codegen("extra-filename").unwrap_or_default()
    );
    let unit_dir = record::unit_dir(&settings.build_dir, &invocation.crate_name, &identity);
    fs::create_dir_all(&unit_dir).at(&unit_dir)?;
    let base = env::current_dir().at(Path::new("."))?;
    let is_measured = (flavor.build_scripts || !invocation.is_build_script())
        && (flavor.proc_macros || !invocation.is_proc_macro());
    let environment = |name: &str| env::var(name).ok();
    let memory_path = unit_dir.join("memory.json");
    let mut unit = Unit {
        settings,
        rustc: Rustc {
            invocation,
            wrappers,
            cfg_coverage: flavor.cfg_coverage,
            unit_dir: &unit_dir,
            base: &base,
        },
        naming: Naming {
            settings,
            is_measured,
        },
        options: Options {
            edition: invocation.edition(),
            cfg: toolchain::cfg(settings, invocation)?,
            mcdc: flavor.mcdc,
            environment: &environment,
        },
        package_path: package_path(package, invocation, &base),
        memory: Memory::load(&memory_path),
        plain_macros: PlainMacros::open(settings)?,
        stderr,
        metadata_announced: false,
    };
    let mut attempts = (1..=MAX_ATTEMPTS).map(|number| unit.attempt(number < MAX_ATTEMPTS));
    let status = attempts
        .find_map(Result::transpose)
        .expect("the last attempt is never stopped");
    unit.rustc.shadow().remove()?;
    let status = status?;
    if status.success() {
        unit.memory.save(&memory_path)?;
    }
    Ok(status)
}

/// A path that no other crate of the same program has.
fn package_path(package: &MeasuredPackage, invocation: &Invocation, base: &Path) -> String {
    let (path, name) = (&package.path, &invocation.crate_name);
    let is_root = |file: &Path| location(file) == location(&base.join(invocation.root()));
    let is_example =
        (package.examples.iter()).any(|(example, file)| example == name && is_root(file));
    match env::var("CARGO_BIN_NAME") {
        _ if invocation.is_build_script() => format!("{path}/build/{name}"),
        _ if is_example => format!("{path}/example/{name}"),
        Ok(binary) => format!("{path}/bin/{binary}"),
        // Cargo sets this for integration tests and benchmarks only.
        _ if env::var_os("CARGO_TARGET_TMPDIR").is_some() => format!("{path}/test/{name}"),
        _ if invocation.is_test() && package.links_itself => format!("{path}/lib/test"),
        _ => path.clone(),
    }
}

impl Unit<'_> {
    /// Returns `None` if the crate turned out to have other files than we thought.
    fn attempt(&mut self, may_restart: bool) -> Result<Option<ExitStatus>, Error> {
        let root = self.rustc.base.join(self.rustc.invocation.root());
        let mut sources = Sources::read(&root, &self.memory.extras, &self.naming, &self.options);
        self.leave_out_unread(&mut sources);
        let runtime = match sources.probed().next() {
            Some(_) => Some(toolchain::runtime(
                self.settings,
                self.rustc.invocation,
                &self.package_path,
            )?),
            None => None,
        };
        if let Some(runtime) = &runtime {
            self.ask_about_files(&mut sources, runtime)?;
            self.ask_unknown_macros(&mut sources, runtime)?;
            sources.leave_out_where(|candidate| {
                let words = "this compiler allows no probes in a `const fn`";
                (candidate.is_const && !runtime.is_const)
                    .then(|| Reason::new(SkipKind::NotMeasured, words))
            });
        }
        let mut left_out = safety_net::leave_out_macros(&mut sources, &self.plain_macros);
        for failures in 1.. {
            let outcome = self.build(&sources, runtime.as_ref(), may_restart)?;
            let Some(status) = outcome.status else {
                return Ok(None);
            };
            if status.success() || sources.probed().next().is_none() {
                self.forward(&outcome)?;
                if status.success() {
                    self.finish(&sources, &left_out)?;
                }
                return Ok(Some(status));
            }
            if failures == 1 {
                let job = self.rustc.prepare(&sources, None)?;
                let mut plain = self
                    .rustc
                    .run(&job, false, &mut |_, _| Ok(Reaction::Taken))?;
                if let Some(status) = plain.status.take_if(|status| !status.success()) {
                    return self.forward(&plain).map(|()| Some(status));
                }
            }
            if self.settings.flavor.strict {
                let message = outcome
                    .errors
                    .iter()
                    .filter_map(|error| error.rendered.as_deref())
                    .collect();
                return Err(Error::Strict {
                    crate_name: self.rustc.invocation.crate_name.clone(),
                    message,
                });
            }
            left_out.extend(safety_net::leave_out_culprits(
                &mut sources,
                &outcome.errors,
                self.rustc.base,
                failures,
            ));
        }
        Ok(None)
    }

    fn leave_out_unread(&self, sources: &mut Sources) {
        for file in sources
            .files
            .iter_mut()
            .filter(|file| self.memory.unread.contains(&file.location))
        {
            let remover = file
                .site
                .as_ref()
                .map_or("a macro".to_owned(), |site| format!("`{}`", site.name));
            let reason = Reason::new(SkipKind::NotCompiled, format!("{remover} leaves it out"));
            file.plan
                .candidates
                .iter_mut()
                .for_each(|candidate| candidate.leave_out(reason.clone()));
        }
    }

    fn probes<'a>(
        &self,
        slots: &'a dyn Fn((usize, usize)) -> Option<Slots>,
        runtime: &'a Runtime,
        module: String,
    ) -> Probes<'a> {
        let measures_runtime = self
            .settings
            .packages
            .values()
            .any(|package| package.path == "cover-runtime");
        Probes {
            slots,
            runtime: &runtime.library,
            module,
            marked_files: &[],
            replaces_dependency: !measures_runtime,
        }
    }

    /// Compiles the crate with the probes that it still has, and stops if its files are a surprise.
    fn build(
        &mut self,
        sources: &Sources,
        runtime: Option<&Runtime>,
        may_restart: bool,
    ) -> Result<Outcome, Error> {
        let invocation = self.rustc.invocation;
        let layout = self
            .memory
            .lay_out(sources, invocation.codegen("incremental").is_some());
        self.write_blob(sources)?;
        let slots = |id| layout.first_slots.get(&id).copied().map(Slots::From);
        let probes = runtime.filter(|_| !layout.extents.is_empty());
        let probes = probes.map(|runtime| self.probes(&slots, runtime, self.module(&layout)));
        let job = self.rustc.prepare(sources, probes.as_ref())?;
        let Self {
            rustc,
            naming,
            memory,
            stderr,
            metadata_announced,
            ..
        } = self;
        let mut is_checked = !may_restart;
        rustc.run(&job, false, &mut |kind, line| {
            // The list of files is ready as soon as macros are expanded, so little work is lost.
            if !std::mem::replace(&mut is_checked, true)
                && learn_files(rustc, naming, sources, memory)?
            {
                return Ok(Reaction::Stop);
            }
            if kind != "metadata" {
                return Ok(Reaction::Keep);
            }
            if !std::mem::replace(metadata_announced, true) {
                stderr.write_all(line).at(Path::new("stderr"))?;
            }
            Ok(Reaction::Taken)
        })
    }

    fn forward(&mut self, outcome: &Outcome) -> Result<(), Error> {
        // Only macros write to stdout, and Cargo shows either stream.
        [&outcome.stdout, &outcome.stderr]
            .iter()
            .try_for_each(|bytes| self.stderr.write_all(bytes))
            .at(Path::new("stderr"))
    }
}
