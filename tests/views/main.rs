//! The HTML report, MC/DC, `covdata unused` and the per-test views, on real runs of
//! `testdata/shop`. What needs a browser is in `tests/browser`.

mod html;
mod mcdc;
mod per_test;
mod unused;

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

/// Where `cargo cover` leaves its data.
const DATA: &str = "target/cover/data";

/// A copy of the fixture.
struct Shop(PathBuf);

/// Measured once with everything on, for the tests that only read.
static MEASURED: LazyLock<Shop> = LazyLock::new(|| {
    let shop = Shop::new("measured");
    succeeded(shop.cover("--workspace --mode count --mcdc --per-test"));
    shop
});

impl Shop {
    fn new(name: &str) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("views")
            .join(name)
            .join("shop");
        if root.exists() {
            fs::remove_dir_all(&root).unwrap();
        }
        copy(&testdata("shop"), &root);
        let shop = Self(root);
        // Paths are from the repository's root, which must not be this project's.
        succeeded(shop.command("git", "init -q").output().unwrap());
        shop
    }

    fn command(&self, program: &str, args: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(args.split_whitespace())
            .current_dir(&self.0)
            .env_remove("CARGO_TARGET_DIR");
        command
    }

    fn cover(&self, args: &str) -> Output {
        self.command(env!("CARGO_BIN_EXE_cargo-cover"), &format!("cover {args}"))
            .output()
            .unwrap()
    }

    fn covdata(&self, args: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_covdata"), args)
    }

    /// `covdata report` on the data of the last `cargo cover`.
    fn report(&self, args: &str) -> Output {
        self.covdata(&format!("report -i {DATA} {args}"))
            .output()
            .unwrap()
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.join(path)).unwrap()
    }

    fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert_has(&text, from);
        fs::write(self.0.join(path), text.replacen(from, to, 1)).unwrap();
    }

    /// The number of the first line of `path` that holds `text`.
    fn line(&self, path: &str, text: &str) -> usize {
        1 + self
            .read(path)
            .lines()
            .position(|line| line.contains(text))
            .unwrap()
    }
}

fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("testdata")
        .join(name)
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        } else if entry.file_name() != "target" {
            copy(&entry.path(), &to.join(entry.file_name()));
        }
    }
}

/// The command's stdout.
#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Checks that the command ended with status 1 and said `words`.
#[track_caller]
fn failed(output: Output, words: &str) {
    assert_has(&String::from_utf8_lossy(&output.stderr), words);
    assert_eq!(output.status.code(), Some(1));
}

#[track_caller]
fn json(output: Output) -> Value {
    serde_json::from_str(&succeeded(output)).unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// A file's record in the JSON export.
fn file<'a>(export: &'a Value, path: &str) -> &'a Value {
    let files = items(&export["data"][0]["files"]);
    files.iter().find(|file| file["filename"] == path).unwrap()
}
