//! The flags that cut a report by test, and the query for a line's tests.

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use covdata::{Data, ReadOptions, TestKind};
use cover_report::model::Report;
use cover_report::per_test::{self, Location};
use cover_report::words::printable;
use std::io;
use std::path::PathBuf;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Tests (on data recorded with --per-test)")]
pub(super) struct PerTestArgs {
    /// Print the tests that ran this line, instead of the table
    #[arg(long, value_name = "FILE:LINE")]
    pub tests_for: Option<Location>,
    /// Count only tests of these kinds
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kinds())]
    test_kind: Vec<TestKind>,
    /// Count only the tests of these packages
    #[arg(long, value_name = "PACKAGE", value_delimiter = ',')]
    tests_of: Vec<String>,
    /// Count, for each package, only its own tests
    #[arg(long)]
    own_tests: bool,
}

fn kinds() -> impl TypedValueParser<Value = TestKind> {
    let names = PossibleValuesParser::new(TestKind::ALL.map(TestKind::name));
    names.try_map(|name| TestKind::from_name(&name).ok_or("not a kind of test"))
}

impl PerTestArgs {
    pub fn any(&self) -> bool {
        self.tests_for.is_some() || self.cuts()
    }

    fn cuts(&self) -> bool {
        self.own_tests || !self.test_kind.is_empty() || !self.tests_of.is_empty()
    }

    /// Reads what the chosen tests ran.
    pub fn read(&self, inputs: &[PathBuf], options: &ReadOptions) -> Result<Data> {
        let options = ReadOptions {
            test_kinds: self.test_kind.clone(),
            test_packages: self.tests_of.clone(),
            ..options.clone()
        };
        let mut data = Data::read(inputs, &options)?;
        ensure!(
            !self.cuts() || !data.tests.tests.is_empty(),
            "the data holds no such test\nhelp: --test-kind, --tests-of and --own-tests need data \
             recorded with `cargo cover --per-test`"
        );
        for package in &self.tests_of {
            let has_test = data.tests.tests.iter().any(|test| test.package == *package);
            ensure!(
                has_test,
                "--tests-of {package}: the data holds no such test of that package"
            );
        }
        if self.own_tests {
            per_test::keep_own_tests(&mut data);
        }
        Ok(data)
    }
}

/// Prints a test a line. Only the tests go to stdout, so that scripts can read them.
pub(super) fn print(location: &Location, report: &Report) -> Result<()> {
    let answer = location.answer(report)?;
    let count = cover_report::words::count(answer.tests.len() as u64, "tests");
    eprintln!(
        "{count} ran {}:{}",
        printable(&answer.file.path),
        answer.line
    );
    super::write_to(io::stdout().lock(), |out| {
        answer.tests.iter().try_for_each(|test| {
            let fields = [&test.package, &test.binary, test.kind.name(), &test.name];
            writeln!(out, "{}", printable(&fields.join("\t")))
        })
    })
}
