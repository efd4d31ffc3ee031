//! The flags that Go's commands share, and Go's ways to spell them.

use anyhow::Result;
use cargo_cover::input::InputArgs;
use covdata::ReadOptions;
use std::ffi::OsString;
use std::path::PathBuf;

/// Go's flags of several letters, which it also takes after one dash.
const LONG: [&str; 8] = [
    "total",
    "pkg",
    "pcombine",
    "live",
    "hw",
    "cpuprofile",
    "memprofile",
    "memprofilerate",
];

/// What to read.
#[derive(clap::Args)]
pub struct Reading {
    #[command(flatten)]
    input: InputArgs,
    /// Keep packages whose path matches a pattern, in which `...` is any text
    #[arg(long, value_name = "PATTERN,...", value_delimiter = ',')]
    pkg: Vec<String>,
    /// Go's aids for debugging itself, which scripts may pass.
    #[arg(short = 'v', long = "cpuprofile", aliases = ["memprofile", "memprofilerate"], hide = true)]
    ignored_values: Vec<String>,
    #[arg(long = "hw", hide = true)]
    ignored_flag: bool,
}

impl Reading {
    pub fn inputs(&self) -> &[PathBuf] {
        &self.input.inputs
    }

    /// Calls `read` with the inputs and options, and shows its progress on a terminal.
    pub fn with<T>(
        &self,
        read: impl FnOnce(&[PathBuf], &ReadOptions) -> Result<T, covdata::Error>,
    ) -> Result<T> {
        let packages = self
            .pkg
            .iter()
            .filter(|pattern| !pattern.is_empty())
            .cloned()
            .collect();
        let options = ReadOptions {
            packages,
            ..self.input.select.read_options()
        };
        Ok(cargo_cover::input::with_progress(&options, |options| {
            read(self.inputs(), options)
        })?)
    }
}

/// Rewrites the spellings that Go's `flag` package takes and clap does not.
pub fn from_go_spelling(
    arguments: impl Iterator<Item = OsString>,
) -> impl Iterator<Item = OsString> {
    arguments.filter_map(|argument| {
        let Some(flag) = argument.to_str().and_then(|text| text.strip_prefix('-')) else {
            return Some(argument);
        };
        let flag = flag.strip_prefix('-').unwrap_or(flag);
        match flag
            .split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(value)))
        {
            ("pcombine" | "live" | "hw", Some("0" | "f" | "F" | "false" | "FALSE" | "False")) => {
                None
            }
            (
                name @ ("pcombine" | "live" | "hw"),
                Some("1" | "t" | "T" | "true" | "TRUE" | "True"),
            ) => Some(format!("--{name}").into()),
            ("i" | "o" | "v", _) => Some(format!("-{flag}").into()),
            (name, _) if LONG.contains(&name) => Some(format!("--{flag}").into()),
            _ => Some(argument),
        }
    })
}
