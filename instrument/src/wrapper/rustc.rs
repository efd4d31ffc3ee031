//! Runs rustc on a version of the crate's text.

use super::diagnostics::Message;
use super::error::{At, Error};
use super::invocation::{Invocation, joined};
use super::marks;
use super::shadow::Shadow;
use super::sources::{CandidateId, Sources};
use crate::rewrite::{PathMention, Slots};
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

/// The longest command line that every system takes.
const MAX_COMMAND_LINE: usize = 30_000;

/// The compiler, and what is the same for each run of it on one crate.
pub(super) struct Rustc<'a> {
    pub invocation: &'a Invocation,
    /// The user's wrappers, which only see a crate that is compiled as it is.
    pub wrappers: &'a [OsString],
    pub cfg_coverage: bool,
    pub unit_dir: &'a Path,
    /// The directory that Cargo ran us in.
    pub base: &'a Path,
}

/// What gives a crate its counters.
pub(super) struct Probes<'a> {
    pub slots: &'a dyn Fn(CandidateId) -> Option<Slots>,
    pub runtime: &'a Path,
    /// The text of its `__cover` module.
    pub module: String,
    /// The indexes of the files that are to end in a comment with their mark.
    pub marked_files: &'a [usize],
    /// Whether the crate's own `cover_runtime` dependency is to be the injected copy.
    pub replaces_dependency: bool,
}

/// A command line, and the directory to run it in.
pub(super) struct Job {
    program: Vec<OsString>,
    pub arguments: Vec<OsString>,
    directory: PathBuf,
}

impl Job {
    /// Removes these options and their values. Codegen options are named as `-Cname`.
    pub fn drop_options(&mut self, names: &[&str]) {
        let mut arguments = std::mem::take(&mut self.arguments).into_iter().peekable();
        while let Some(argument) = arguments.next() {
            let value = arguments
                .next_if(|_| argument == "-C" || names.iter().any(|name| argument == **name));
            let whole = match &value {
                Some(value) if argument == "-C" => joined(&argument, value),
                _ => argument.clone(),
            };
            if !whole
                .to_string_lossy()
                .split('=')
                .next()
                .is_some_and(|name| names.contains(&name))
            {
                self.arguments.extend([argument].into_iter().chain(value));
            }
        }
    }
}

pub(super) struct Outcome {
    /// `None` if the run was stopped.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    /// The lines that were not taken as they came.
    pub stderr: Vec<u8>,
    pub errors: Vec<Message>,
}

/// What to do with a notice from rustc that a file is ready.
pub(super) enum Reaction {
    Keep,
    Taken,
    Stop,
}

/// Is told the kind and the line of each notice that a file is ready.
type OnFile<'a> = dyn FnMut(&str, &[u8]) -> Result<Reaction, Error> + 'a;

impl Rustc<'_> {
    pub fn shadow(&self) -> Shadow {
        Shadow::new(self.unit_dir.join("tree"))
    }

    /// Writes the crate's text with `probes`, or with none, and returns the job that compiles it.
    pub fn prepare(&self, sources: &Sources, probes: Option<&Probes>) -> Result<Job, Error> {
        let mut arguments = self.invocation.arguments.clone();
        if self.cfg_coverage {
            arguments.extend(["--cfg=coverage", "--check-cfg=cfg(coverage)"].map(Into::into));
        }
        let mut shadow = self.shadow();
        let mut texts = render(sources, probes, &shadow);
        let program = vec![self.invocation.rustc.clone()];
        if probes.is_none() && texts.iter().all(Option::is_none) {
            return Ok(Job {
                program: [self.wrappers, &program].concat(),
                arguments,
                directory: self.base.to_owned(),
            });
        }
        if let Some(probes) = probes {
            for &index in probes.marked_files {
                let text =
                    texts[index].get_or_insert_with(|| sources.files[index].plan.text().into());
                *text += &format!("\n// {}", marks::number(index));
            }
            let module = self.unit_dir.join("cover.rs");
            std::fs::write(&module, &probes.module).at(&module)?;
            // A proc-macro crate may export nothing else. The newline ends any last comment.
            let visibility = if self.invocation.is_proc_macro() || self.invocation.is_test() {
                ""
            } else {
                "pub"
            };
            let root = texts[0].get_or_insert_with(|| sources.files[0].plan.text().to_owned());
            *root += &format!(
                "\nextern crate __cover_rt; #[doc(hidden)] #[path = {:?}] {visibility} mod __cover;\n",
                module.to_string_lossy()
            );
            for argument in arguments.iter_mut().filter(|_| probes.replaces_dependency) {
                if argument.as_encoded_bytes().starts_with(b"cover_runtime=") {
                    *argument = joined("cover_runtime=", probes.runtime);
                }
            }
            arguments.push(joined("--extern=__cover_rt=", probes.runtime));
            arguments.push(remap(self.unit_dir, Path::new("cargo-cover")));
        }
        let directory = shadow.enter(self.base).map(|real| shadow.path_of(&real))?;
        for (file, text) in sources.files.iter().zip(texts) {
            match text {
                Some(text) => shadow.replace(&file.path, text)?,
                None => _ = shadow.enter(&file.path.with_file_name(""))?,
            }
        }
        shadow.write()?;
        // Members outside the workspace root come with absolute paths.
        if self.invocation.root().is_absolute() {
            arguments[self.invocation.input] = shadow.path_of(self.invocation.root()).into();
        }
        // The last mapping that matches wins, and only one is applied.
        let top = self.base.ancestors().last().unwrap_or(self.base);
        arguments.push(remap(&shadow.path_of(top), top));
        for (from, to) in self
            .invocation
            .values("--remap-path-prefix")
            .filter_map(|mapping| mapping.rsplit_once('='))
        {
            arguments.extend(
                Path::new(from)
                    .is_absolute()
                    .then(|| remap(&shadow.path_of(from.as_ref()), to.as_ref())),
            );
        }
        let mut job = Job {
            program,
            arguments,
            directory,
        };
        if probes.is_some() {
            // No splice keeps every lint quiet, and `allow` cannot override `forbid`.
            job.drop_options(&["--cap-lints"]);
            job.arguments.push("--cap-lints=allow".into());
        }
        Ok(job)
    }

    /// Runs a job. With `bootstrap` it may use unstable options.
    pub fn run(&self, job: &Job, bootstrap: bool, on_file: &mut OnFile) -> Result<Outcome, Error> {
        let program = Path::new(&job.program[0]);
        let mut command = Command::new(program);
        command
            .args(&job.program[1..])
            .current_dir(&job.directory)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if job
            .arguments
            .iter()
            .map(|argument| argument.len() + 3)
            .sum::<usize>()
            > MAX_COMMAND_LINE
        {
            let file = self.unit_dir.join("arguments");
            std::fs::write(&file, job.arguments.join("\n".as_ref()).as_encoded_bytes())
                .at(&file)?;
            command.arg(joined("@", file));
        } else {
            command.args(&job.arguments);
        }
        if bootstrap {
            // This run's results are thrown away, so what its macros run must not count.
            command
                .env("RUSTC_BOOTSTRAP", "1")
                .env_remove("RUSTCOVERBUILDDIR");
        }
        let mut child = command.spawn().at(program)?;
        let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
        let stdout = std::thread::spawn(|| {
            let mut bytes = Vec::new();
            stdout.map(|mut stdout| stdout.read_to_end(&mut bytes));
            bytes
        });
        let mut outcome = Outcome {
            status: None,
            stdout: Vec::new(),
            stderr: Vec::new(),
            errors: Vec::new(),
        };
        for line in stderr
            .into_iter()
            .flat_map(|stderr| BufReader::new(stderr).split(b'\n'))
        {
            let line = [line.at(program)?, vec![b'\n']].concat();
            let message = Message::parse(&line);
            match message
                .emit
                .as_ref()
                .map_or(Ok(Reaction::Keep), |kind| on_file(kind, &line))?
            {
                Reaction::Keep => outcome.stderr.extend(line),
                Reaction::Taken => {}
                Reaction::Stop => {
                    return child
                        .kill()
                        .and_then(|()| child.wait())
                        .map(|_| outcome)
                        .at(program);
                }
            }
            outcome.errors.extend(message.is_error().then_some(message));
        }
        outcome.status = Some(child.wait().at(program)?);
        outcome.stdout = stdout.join().unwrap_or_default();
        Ok(outcome)
    }
}

fn remap(from: &Path, to: &Path) -> OsString {
    joined(joined("--remap-path-prefix=", from), joined("=", to))
}

/// The new text of each file that changes.
fn render(sources: &Sources, probes: Option<&Probes>, shadow: &Shadow) -> Vec<Option<String>> {
    let files = sources.files.iter().enumerate();
    files
        .map(|(index, file)| {
            // A file that is both code and data must be read as data as the user wrote it, and an
            // absolute path to code must not lead out of the shadow.
            let redirect = |mention: &PathMention| {
                let path = file.path.with_file_name("").join(&mention.path);
                let target = &sources.files[sources.find(&path).filter(|_| probes.is_some())?];
                match mention.is_data {
                    true => Some(target.location.clone()),
                    false => (mention.path.is_absolute() && target.name.is_some())
                        .then(|| shadow.path_of(&path)),
                }
            };
            file.plan
                .render(|candidate| (probes?.slots)((index, candidate)), redirect)
        })
        .collect()
}
