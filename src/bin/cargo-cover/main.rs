//! The `cargo cover` command. Under another name the same program is its rustc wrapper.

mod affected;
mod build;
mod cargo_args;
mod cli;
mod completions;
mod data;
mod measure;
mod per_test;
mod process;
mod seed;
mod show_env;
mod units;
mod workspace;
mod wrapper;

use anyhow::Result;
use cli::{Cli, Command};
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let result = wrapper::run_if_called_as(&arguments)
        .or_else(|| per_test::run_if_called_as(&arguments))
        .unwrap_or_else(|| run(Cli::parse_with_cargo_args(arguments)));
    result.unwrap_or_else(|error| {
        cargo_cover::input::explain(&error);
        match error.downcast_ref::<workspace::CargoFailed>() {
            Some(failed) => process::exit_code(failed.status),
            None if error.is::<workspace::Misuse>() => ExitCode::from(2),
            None => ExitCode::FAILURE,
        }
    })
}

fn run((command, cargo): (Command, cargo_args::CargoArgs)) -> Result<ExitCode> {
    cargo_cover::report::follow_cargo_colour(cargo.value("--color"));
    match command {
        Command::Test(args) => measure::measure(measure::Runner::Test, &args, cargo, None),
        Command::Run(args) => measure::measure(measure::Runner::Run, &args, cargo, None),
        Command::Nextest(args) => measure::measure(measure::Runner::Nextest, &args, cargo, None),
        Command::NextestArchive(args) => measure::archive(&args, cargo),
        Command::Affected(args) => affected::affected(args, cargo),
        Command::Build(args) => measure::deploy(&args, cargo),
        Command::Report(args) => measure::report_again(&args, &cargo),
        Command::ShowEnv(args) => show_env::show(&args, cargo),
        Command::Clean(args) => data::clean(&args, &cargo),
        Command::Completions { shell } => completions::print(shell).map(|()| ExitCode::SUCCESS),
    }
}
