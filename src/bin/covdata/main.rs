//! The `covdata` command: merges coverage data from Rust and Go, and reports on it.

mod combine;
mod flags;
mod inspect;
mod print;
mod report;
mod unused;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use covdata::Operation;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Flags may be spelled as for `go tool covdata`: -i=a,b or -i a,b, and -pkg=x/... or --pkg x/...

Examples:
  covdata merge -i host1,host2 -o week.tar.zst
  covdata percent -i week.tar.zst --where env=prod
  covdata textfmt -i data -o profile.txt
  covdata subtract -i production,tests -o untested
  covdata report -i data --html";

/// Merge coverage data from Rust and Go programs, and report on it
#[derive(Parser)]
#[command(name = "covdata", version, propagate_version = true, after_help = EXAMPLES)]
enum Command {
    /// Add runs up, counting each once
    #[command(
        after_help = "Examples:\n  covdata merge -i a,b -o merged\n  covdata merge -i - -o - < in.tar > out.tar"
    )]
    Merge(combine::MergeArgs),
    /// Keep what the first input ran and the second did not
    #[command(after_help = "Example:\n  covdata subtract -i production,tests -o untested")]
    Subtract(combine::Args),
    /// Keep what every input ran
    #[command(after_help = "Example:\n  covdata intersect -i monday,tuesday -o both")]
    Intersect(combine::Args),
    /// Fold a directory's finished runs in place, beside running programs
    #[command(after_help = "Example:\n  covdata compact /srv/coverage")]
    Compact(combine::CompactArgs),
    /// Print the share of each package's statements that ran
    #[command(after_help = "Example:\n  covdata percent -i data --total")]
    Percent(print::PercentArgs),
    /// Print the packages
    Pkglist(flags::Reading),
    /// Print the share of each function's statements that ran
    Func(flags::Reading),
    /// Write Go's text profile
    #[command(after_help = "Example:\n  covdata textfmt -i data -o profile.txt")]
    Textfmt(print::TextArgs),
    /// Print every unit with its count
    Debugdump(print::DumpArgs),
    /// Write reports and apply gates, without Cargo, a compiler or the binaries
    Report(Box<report::Args>),
    /// List the functions that no run entered
    Unused(Box<unused::Args>),
    /// List the runs, with their programs, commits, times, hosts and labels
    #[command(after_help = "Example:\n  covdata runs -i fleet --where env=prod --since 7d")]
    Runs(inspect::RunsArgs),
    /// Check data for damage, or say whether a binary is instrumented
    #[command(
        after_help = "Examples:\n  covdata verify /srv/coverage\n  covdata verify target/cover/release/server"
    )]
    Verify(inspect::VerifyArgs),
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    run(Command::parse_from(flags::from_go_spelling(
        std::env::args_os(),
    )))
    .unwrap_or_else(|error| {
        cargo_cover::input::explain(&error);
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Report(args) => return report::run(*args),
        Command::Verify(args) => return inspect::verify(&args),
        Command::Merge(args) => combine::merge(&args),
        Command::Subtract(args) => combine::compare(Operation::Subtract, &args),
        Command::Intersect(args) => combine::compare(Operation::Intersect, &args),
        Command::Compact(args) => combine::compact(&args),
        Command::Percent(args) => print::percent(&args),
        Command::Pkglist(args) => print::with(&args, covdata::Profile::write_packages),
        Command::Func(args) => print::with(&args, covdata::Profile::write_functions),
        Command::Textfmt(args) => print::text(&args),
        Command::Debugdump(args) => print::dump(&args),
        Command::Unused(args) => unused::run(*args),
        Command::Runs(args) => inspect::runs(&args),
        Command::Completions { shell } => {
            let script = cargo_cover::completion_script(shell, Command::command());
            cargo_cover::report::write_to(std::io::stdout(), |out| out.write_all(&script))
        }
    }?;
    Ok(ExitCode::SUCCESS)
}
