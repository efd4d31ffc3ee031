//! Stands in for rustc: compiles a probed copy of each measured crate, and others as they are.

mod compile;
mod dep_info;
mod diagnostics;
mod error;
mod expansion;
mod files_read;
mod invocation;
mod marks;
mod memory;
mod own_macros;
mod plain_macros;
mod record;
mod runtime_build;
mod rustc;
mod safety_net;
mod settings;
mod shadow;
mod sources;
mod toolchain;

pub use error::Error;
pub use plain_macros::PlainMacros;
pub use record::{blob_of, inputs_of};
pub use settings::{Flavor, KEY_VARIABLE, MeasuredPackage, STAMP_VARIABLE, Settings, short_digest};

use crate::rewrite::on_deep_stack;
use error::At;
use invocation::Invocation;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

/// Carries out `command`, which is rustc and its arguments, and passes its messages to `stderr`.
///
/// `is_member` says that Cargo asked for the workspace wrapper.
pub fn run(
    settings: &Settings,
    command: &[OsString],
    is_member: bool,
    stderr: &mut (dyn Write + Send),
) -> Result<ExitStatus, Error> {
    let wrappers = [
        settings.wrapper.as_ref(),
        settings.workspace_wrapper.as_ref().filter(|_| is_member),
    ];
    let mut plain: Vec<OsString> = wrappers.into_iter().flatten().map(Into::into).collect();
    let manifest_dir = std::env::var_os("CARGO_MANIFEST_DIR")
        .map(PathBuf::from)
        .unwrap_or_default();
    let package = settings.packages.get(&manifest_dir);
    let command = &[command, &settings.runtime_search()].concat();
    let invocation = package
        .and_then(|_| Invocation::parse(command))
        .filter(|it| it.is_part_of(&settings.build_dir));
    let Some((package, invocation)) = package.zip(invocation) else {
        plain.extend_from_slice(command);
        let program = Path::new(plain.first().map_or("rustc".as_ref(), OsString::as_os_str));
        return Command::new(program)
            .args(plain.iter().skip(1))
            .status()
            .at(program);
    };
    on_deep_stack(|| compile::compile(settings, package, &invocation, &plain, stderr))
        .at(invocation.root())?
}
