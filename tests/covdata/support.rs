//! A scratch directory to run `covdata` in, and an encoder of Go's files that shares no code with it.

use covdata::{Function, Mode, Package, Position, Span, Unit};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub fn testdata(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("testdata")
        .join(path)
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Holds the directories `a` and `b` of a golden set.
    pub fn golden(set: &str) -> Self {
        let scratch = Self::new();
        ["a", "b"]
            .iter()
            .for_each(|name| scratch.copy(&testdata(&format!("go/{set}/{name}")), name));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn copy(&self, from: &Path, to: &str) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            self.write(
                &format!("{to}/{}", entry.file_name().display()),
                &fs::read(entry.path()).unwrap(),
            );
        }
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).with_file_name("")).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// The names and bytes of the coverage files in a directory whose names start so, in order.
    pub fn files(&self, directory: &str, prefix: &str) -> Vec<(String, Vec<u8>)> {
        let names = fs::read_dir(self.path(directory))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.filter(|name| name.starts_with(prefix)).collect();
        names.sort();
        names
            .into_iter()
            .map(|name| {
                (
                    name.clone(),
                    fs::read(self.path(directory).join(name)).unwrap(),
                )
            })
            .collect()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_covdata"));
        command
            .args(arguments.split(' '))
            .current_dir(self.0.path());
        command
    }

    /// Returns stdout and stderr.
    #[track_caller]
    pub fn expect(&self, code: i32, arguments: &str) -> (String, String) {
        let Output {
            status,
            stdout,
            stderr,
        } = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert_eq!(
            status.code(),
            Some(code),
            "covdata {arguments}\n{stdout}{stderr}"
        );
        (stdout, stderr)
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        self.expect(0, arguments).0
    }

    #[track_caller]
    pub fn text(&self, inputs: &str) -> String {
        self.run(&format!("textfmt -i={inputs} -o=-"))
    }

    /// The last column of the text profile.
    #[track_caller]
    pub fn counts(&self, inputs: &str) -> Vec<u32> {
        self.text(inputs)
            .lines()
            .skip(1)
            .map(|line| line.rsplit(' ').next().unwrap().parse().unwrap())
            .collect()
    }
}

/// A Go program of one package, whose one function has a unit on each of some lines.
pub struct Program {
    name: String,
    bytes: Vec<u8>,
}

pub fn package(path: &str, lines: std::ops::Range<u32>) -> Package {
    let at = |line, column| Position { line, column };
    let units = lines
        .map(|line| Unit {
            span: Span {
                start: at(line, 1),
                end: at(line, 9),
            },
            statements: 1,
        })
        .collect();
    let function = Function {
        name: "F".into(),
        file: format!("{path}/a.go"),
        units,
        ..Function::default()
    };
    Package {
        path: path.into(),
        name: "main".into(),
        module: "m".into(),
        functions: vec![function],
        rust: None,
    }
}

#[derive(Clone, Copy)]
pub enum Flavour {
    Uleb,
    RawLittle,
    RawBig,
}

impl Program {
    pub fn new(mode: Mode, packages: &[Package]) -> Self {
        let blobs: Vec<_> = packages.iter().map(Package::encode).collect();
        let (name, bytes) =
            covdata::meta_file(mode, &blobs.iter().map(Vec::as_slice).collect::<Vec<_>>());
        Self { name, bytes }
    }

    pub fn counting(units: u32) -> Self {
        Self::new(Mode::Count, &[package("m/p", 1..1 + units)])
    }

    /// Writes the meta file and one run of the first package. The number names the run.
    pub fn run(&self, scratch: &Scratch, directory: &str, number: u64, counters: &[u32]) {
        self.write(scratch, directory, number, Flavour::Uleb, &[(0, counters)]);
    }

    /// Writes a file with a segment for each package index and its counters.
    pub fn write(
        &self,
        scratch: &Scratch,
        directory: &str,
        number: u64,
        flavour: Flavour,
        segments: &[(u32, &[u32])],
    ) {
        let mut file = [b"\0cwm\x01\0\0\0", &self.bytes[24..40]].concat();
        file.extend(
            [[2, 0], [1, 0], [1, 1]][flavour as usize]
                .into_iter()
                .chain([0; 6]),
        );
        for (count, &(package, counters)) in (1u32..).zip(segments) {
            file.extend([1, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0]);
            for mut value in [counters.len() as u32, package, 0]
                .into_iter()
                .chain(counters.iter().copied())
            {
                match flavour {
                    Flavour::RawLittle => file.extend(value.to_le_bytes()),
                    Flavour::RawBig => file.extend(value.to_be_bytes()),
                    Flavour::Uleb => {
                        while value >= 128 {
                            file.push(value as u8 | 128);
                            value >>= 7;
                        }
                        file.push(value as u8);
                    }
                }
            }
            file.extend([*b"\0cwm", [0; 4], count.to_le_bytes(), [0; 4]].concat());
        }
        scratch.write(&format!("{directory}/{}", self.name), &self.bytes);
        let hash = self.name.strip_prefix("covmeta.").unwrap();
        scratch.write(
            &format!(
                "{directory}/covcounters.{hash}.{}.{}",
                100 + number,
                1_700_000_000_000_000_000 + number
            ),
            &file,
        );
    }
}
