//! The commands that write coverage data.

use crate::flags::Reading;
use anyhow::Result;
use cargo_cover::input::{failure_mode, warn};
use clap::error::ErrorKind;
use covdata::{FailureMode, Operation, Programs};
use cover_report::words::count;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A directory, a .tar or .tar.zst bundle, or `-` for a bundle on stdout
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
#[group(id = "merge")]
pub struct MergeArgs {
    /// Combine all programs into one
    #[arg(long)]
    pcombine: bool,
    #[command(flatten)]
    files: Args,
}

#[derive(clap::Args)]
pub struct CompactArgs {
    /// The directory, with all below it
    directory: PathBuf,
    /// Fail if `any` file is unusable, or with `all` leave such files as they are
    #[arg(long, value_name = "any|all", default_value = "any", value_parser = failure_mode)]
    failure_mode: FailureMode,
}

pub fn merge(MergeArgs { pcombine, files }: &MergeArgs) -> Result<()> {
    let programs = if *pcombine {
        Programs::Combined
    } else {
        Programs::Separate
    };
    warn(
        &files
            .reading
            .with(|inputs, options| covdata::merge(inputs, &files.output, options, programs))?,
    );
    Ok(())
}

pub fn compare(operation: Operation, args: &Args) -> Result<()> {
    if operation == Operation::Subtract && args.reading.inputs().len() != 2 {
        clap::Error::raw(
            ErrorKind::WrongNumberOfValues,
            "subtract takes exactly two inputs: -i FIRST,SECOND\n",
        )
        .exit();
    }
    warn(
        &args
            .reading
            .with(|inputs, options| covdata::compare(operation, inputs, &args.output, options))?,
    );
    Ok(())
}

pub fn compact(args: &CompactArgs) -> Result<()> {
    let done = covdata::compact(&args.directory, args.failure_mode)?;
    warn(&done.notes);
    eprintln!(
        "Folded {} into {}, and left {}.",
        count(done.files_before as u64, "files"),
        done.files_after,
        count(done.unfinished as u64, "unfinished runs")
    );
    Ok(())
}
