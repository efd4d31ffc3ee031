//! Go's text reports.

use crate::flags::Reading;
use anyhow::Result;
use cargo_cover::input::warn;
use cargo_cover::report::write_to;
use covdata::{Dump, Profile};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct PercentArgs {
    /// Add a row for all packages together
    #[arg(long)]
    total: bool,
    /// Also write the text profile to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
pub struct TextArgs {
    /// The file to write, or `-` for stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
pub struct DumpArgs {
    /// Leave out the functions that did not run
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    reading: Reading,
}

/// Reads the profile, and does not free it: the process is about to end.
fn read(reading: &Reading) -> Result<&'static Profile> {
    let profile = reading.with(Profile::read)?;
    warn(&profile.notes);
    Ok(Box::leak(Box::new(profile)))
}

/// Prints what `write` makes of the inputs.
pub fn with(
    reading: &Reading,
    write: fn(&Profile, &mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let profile = read(reading)?;
    write_to(io::stdout(), |out| write(profile, out))
}

pub fn percent(args: &PercentArgs) -> Result<()> {
    let profile = read(&args.reading)?;
    args.output
        .iter()
        .try_for_each(|path| write_text(profile, path))?;
    write_to(io::stdout(), |out| profile.write_percent(out, args.total))
}

pub fn text(args: &TextArgs) -> Result<()> {
    write_text(read(&args.reading)?, &args.output)
}

fn write_text(profile: &Profile, path: &Path) -> Result<()> {
    warn(profile.saturation().as_slice());
    match path.as_os_str() == "-" {
        true => write_to(io::stdout(), |out| profile.write_text(out)),
        false => Ok(covdata::write_atomically(path, |out| {
            profile.write_text(out)
        })?),
    }
}

pub fn dump(args: &DumpArgs) -> Result<()> {
    let dump = args.reading.with(Dump::read)?;
    warn(&dump.notes);
    let arguments: Vec<_> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    write_to(io::stdout(), |out| {
        // Six lines, as Go's has, for scripts that cut them off.
        writeln!(
            out,
            "/* WARNING: this dump is for people to read,\n * and its layout may change\n * in any release.\n *"
        )?;
        writeln!(
            out,
            " * produced by:\n *\tcovdata {} */",
            arguments.join(" ")
        )?;
        dump.write(out, args.live)
    })
}
