//! A Cargo project in a scratch directory, and the commands that run in it.

use crate::marks::Lcov;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

/// Gives an earlier Cargo the build directory of 1.100, with a directory for each crate.
pub const NEW_LAYOUT: [(&str, &str); 2] = [
    ("RUSTC_BOOTSTRAP", "1"),
    ("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true"),
];

pub struct Project {
    pub root: PathBuf,
    scratch: tempfile::TempDir,
}

pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// The packages that Cargo said it compiled, sorted.
    pub fn compiled(&self) -> Vec<&str> {
        let lines = self
            .stderr
            .lines()
            .filter_map(|line| line.trim().strip_prefix("Compiling "));
        let mut names: Vec<_> = lines.filter_map(|rest| rest.split(' ').next()).collect();
        names.sort_unstable();
        names
    }
}

pub fn finish(command: &mut Command) -> Finished {
    let Output {
        status,
        stdout,
        stderr,
    } = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Finished {
        code: status.code(),
        stdout,
        stderr,
    }
}

pub fn testdata(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("testdata")
        .join(path)
}

pub fn files_below(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = (entries.filter(|path| !path.ends_with("target")))
        .flat_map(|path| {
            if path.is_dir() && !path.is_symlink() {
                files_below(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.sort();
    files
}

impl Project {
    fn empty() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        // Every test has a space and an accent in its path.
        let root = scratch.path().canonicalize().unwrap().join("projé t");
        Self { root, scratch }
    }

    /// A copy of a fixture, with the links that its `symlinks.txt` lists.
    pub fn copy_of(fixture: &str) -> Self {
        let (project, source) = (Self::empty(), testdata(fixture));
        for file in files_below(&source) {
            project.write(
                file.strip_prefix(&source).unwrap(),
                fs::read(&file).unwrap(),
            );
        }
        #[cfg(unix)]
        for line in fs::read_to_string(source.join("symlinks.txt"))
            .unwrap_or_default()
            .lines()
        {
            let (link, target) = line.split_once(" -> ").unwrap();
            std::os::unix::fs::symlink(target, project.root.join(link)).unwrap();
        }
        project
    }

    /// A package named `app` with these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::empty();
        project.write("Cargo.toml", manifest("app", "[workspace]"));
        files
            .iter()
            .for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn write_script(&self, path: &str, text: &str) {
        self.write(path, text);
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        fs::set_permissions(self.root.join(path), executable).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// A fixture may keep its workspace in a subdirectory, to have members outside it.
    pub fn enter_workspace(&mut self) {
        if self.root.join("workspace").exists() {
            self.root.push("workspace");
        }
    }

    pub fn commit_all(&self) {
        for arguments in [
            "init --quiet",
            "add --force src",
            "-c user.name=test -c user.email=test@example.com commit --quiet --message=all",
        ] {
            finish(&mut self.command("git", arguments)).expect(0);
        }
    }

    /// A directory outside the project.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// A command that knows nothing of the Cargo run that started the tests. It uses the toolchain
    /// in `COVER_TEST_TOOLCHAIN`, if that names a directory, and with `COVER_TEST_NEW_LAYOUT` the
    /// build directory of Cargo 1.100.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.root)
            .stdin(Stdio::null());
        let inherited = [
            "CARGO_TARGET_DIR",
            "CARGO_BUILD_BUILD_DIR",
            "RUSTFLAGS",
            "RUSTC_WRAPPER",
            "RUSTDOC",
            "CARGO_TERM_COLOR",
            "CARGO_COVER_KEY",
            "RUSTCOVERDIR",
        ];
        inherited
            .iter()
            .for_each(|name| _ = command.env_remove(name));
        command.env("RUST_BACKTRACE", "0");
        if let Some(toolchain) = env::var_os("COVER_TEST_TOOLCHAIN") {
            use_toolchain(&mut command, toolchain.as_ref());
        }
        if env::var_os("COVER_TEST_NEW_LAYOUT").is_some() {
            command.envs(NEW_LAYOUT);
        }
        command
    }

    pub fn cover_command(&self, arguments: &str) -> Command {
        self.command(
            env!("CARGO_BIN_EXE_cargo-cover"),
            &format!("cover {arguments}"),
        )
    }

    pub fn cover(&self, arguments: &str) -> Finished {
        finish(&mut self.cover_command(arguments))
    }

    pub fn cargo(&self, arguments: &str) -> Finished {
        finish(&mut self.command("cargo", arguments))
    }

    pub fn covdata(&self, arguments: &str) -> Finished {
        finish(&mut self.command(env!("CARGO_BIN_EXE_covdata"), arguments))
    }

    /// Runs `cargo cover` with `--lcov`, which must succeed.
    #[track_caller]
    pub fn lcov(&self, arguments: &str) -> Lcov {
        Lcov::parse(&self.cover(&format!("{arguments} --lcov")).expect(0).stdout)
    }
}

pub fn use_toolchain(command: &mut Command, toolchain: &Path) {
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths(
        [toolchain.join("bin")]
            .into_iter()
            .chain(env::split_paths(&path)),
    )
    .unwrap();
    command
        .env("PATH", path)
        .env("CARGO", toolchain.join("bin/cargo"))
        .env_remove("RUSTC")
        .env_remove("LD_LIBRARY_PATH");
}

pub fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n{rest}\n")
}
