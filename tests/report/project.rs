//! A directory of sources and data, and the commands that are run in it.

use crate::fixture::Crate;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// Lines 2, 3, 5, 7, 11 and 12 are coverable; there are branches on lines 2 and 6.
pub const CART: &str = "\
fn total(n: u32) {
    if n > 10 {
        discount();
    }
    let sum = prices()
        .sum()?;
    done(sum)
}

fn refund() {
    undo();
    notify();
}
";

/// `total` ran twice, with a small `n`.
pub const CART_RAN: &[u32] = &[2, 2, 5, 5, 7, 7];

pub struct Project {
    scratch: TempDir,
}

impl Project {
    pub fn new() -> Self {
        let project = Self {
            scratch: TempDir::new().unwrap(),
        };
        fs::create_dir(project.root()).unwrap();
        project
    }

    /// [`CART`] as `src/lib.rs`, with its data.
    pub fn cart() -> Self {
        let project = Self::new();
        project.measure("cart", "src/lib.rs", CART, CART_RAN);
        project
    }

    /// The sources.
    pub fn root(&self) -> PathBuf {
        self.beside("my café")
    }

    /// What `report` reads.
    pub fn data(&self) -> PathBuf {
        self.beside("data")
    }

    /// A path outside the sources; commands know it as `../NAME`.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    /// Writes a source file, and the data of a crate that consists of it.
    pub fn measure(&self, name: &str, path: &str, text: &str, ran: &[u32]) {
        self.write(path, text);
        Crate::new(name).file(path, text, ran).save(&self.data());
    }

    pub fn configure(&self, settings: &str) {
        self.write(
            "Cargo.toml",
            format!("[workspace.metadata.cover]\n{settings}\n"),
        );
    }

    /// A command that sees none of the user's git settings and none of the enclosing Cargo's.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.root())
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        for name in [
            "CARGO_TARGET_DIR",
            "CLICOLOR_FORCE",
            "NO_COLOR",
            "GIT_DIR",
            "GIT_INDEX_FILE",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn report_command(&self, flags: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_covdata"));
        command
            .args(["report", "-i"])
            .arg(self.data())
            .args(flags.split_whitespace());
        command
    }

    /// Runs `covdata report`.
    pub fn report(&self, flags: &str) -> Outcome {
        Outcome::of(&mut self.report_command(flags))
    }

    pub fn json(&self, flags: &str) -> Value {
        serde_json::from_str(&self.report(&format!("--json {flags}")).passes().stdout).unwrap()
    }

    pub fn git(&self, args: &str) -> String {
        let mut git = self.command("git");
        git.args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.invalid",
        ]);
        Outcome::of(git.args(args.split_whitespace()))
            .passes()
            .stdout
    }

    /// Commits everything under a tag, making the repository if there is none.
    pub fn commit(&self, tag: &str) {
        if !self.root().join(".git").exists() {
            self.git("init -q -b main");
        }
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
        self.git(&format!("tag {tag}"));
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command
            .output()
            .unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(
            self.status,
            Some(status),
            "\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn passes(self) -> Self {
        self.exits(0)
    }

    /// Asserts status 1, with `message` on stderr.
    #[track_caller]
    pub fn fails(self, message: &str) -> Self {
        self.exits(1).warns(message)
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "no {text:?} in\n{}",
            self.stderr
        );
        self
    }

    /// The cells of the table's row that starts with `name`, joined by single spaces.
    #[track_caller]
    pub fn row(&self, name: &str) -> String {
        let row = self.stdout.lines().find_map(|line| line.strip_prefix(name));
        let row = row.unwrap_or_else(|| panic!("no {name} in\n{}\n{}", self.stdout, self.stderr));
        Vec::from_iter(row.split_whitespace()).join(" ")
    }

    /// The values of LCOV's records of one kind, joined by spaces.
    pub fn records(&self, kind: &str) -> String {
        let values = self
            .stdout
            .lines()
            .filter_map(|line| line.strip_prefix(kind)?.strip_prefix(':'));
        Vec::from_iter(values).join(" ")
    }
}
