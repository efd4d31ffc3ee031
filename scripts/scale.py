#!/usr/bin/env python3
"""Gives the CPU seconds and peak memory of each command on generated inputs of several sizes."""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from crates import REPOSITORY, run, use_this_checkout

Files = dict[str, str]
COMMANDS = [
    "merge -o merged", "merge -pcombine -o combined", "merge -o bundle.tar.zst", "subtract -o left -i merged",
    "intersect -o both -i merged", "percent", "pkglist", "func", "textfmt -o profile.txt", "debugdump", "runs", "unused",
]  # fmt: skip
FORMATS = [
    "", "--by function", "--gaps", "--show-missing-lines", "--text", "--lcov", "--cobertura", "--codecov", "--json",
    "--go-profile", "--markdown", "--github", "--html", "--diff-file change.diff", "--baseline merged",
    "--tests-for crate0/src/file0.rs:4",
]  # fmt: skip
TEST = "#[test]\nfn runs() {\n    assert!(f(std::hint::black_box(3)) > 0);\n}\n"
PARSER = """
fn value(text: &[u8], at: &mut usize, deepest: &mut usize) -> Result<u64, String> {
    let marker = 0u8;
    *deepest = (*deepest).min(std::hint::black_box(&raw const marker) as usize);
    let first = *text.get(*at).ok_or("cut short")?;
    *at += 1;
    if first == b'(' && text.len() > *at {
        let mut total = value(text, at, deepest)?;
        while let Some(&operator) = text.get(*at).filter(|&&next| next != b')') {
            *at += 1;
            let operand = value(text, at, deepest)?;
            total = match operator {
                b'+' => total + operand,
                b'*' if operand != 0 => total * operand,
                other => return Err(format!("unknown {other}")),
            };
        }
        *at += 1;
        return Ok(total);
    }
    Ok((first as char).to_digit(10).ok_or_else(|| format!("bad {first}"))?.into())
}
fn main() {
    let [shallow, deep] = [1, 1001].map(|depth| {
        let mut deepest = usize::MAX;
        value(format!("{}1{}", "(".repeat(depth), ")".repeat(depth)).as_bytes(), &mut 0, &mut deepest).unwrap();
        deepest
    });
    println!("{}", (shallow - deep) / 1000);
}
"""


def manifest(name: str, rest: str = "[workspace]") -> str:
    """A package's manifest."""
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2024"\n{rest}\n'


def library(body: str, more: str = "") -> Files:
    """A crate with one tested function."""
    return {"Cargo.toml": manifest("app"), "src/lib.rs": f"pub fn f(n: u64) -> u64 {{\n{body}\n}}\n{more}{TEST}"}


def crates(count: int) -> Files:
    """A chain of members, each of which links all those before it."""
    files = {"Cargo.toml": '[workspace]\nmembers = ["c*"]\nresolver = "3"\n'}
    for index in range(count):
        dependency = f'[dependencies]\nc{index - 1} = {{ path = "../c{index - 1}" }}' if index else ""
        files[f"c{index}/Cargo.toml"] = manifest(f"c{index}", "[lib]\ndoctest = false\n" + dependency)
        files[f"c{index}/src/lib.rs"] = library(f"c{index - 1}::f(n) + 1" if index else "n")["src/lib.rs"]
    return files


def lines(count: int) -> Files:
    """One file of small functions."""
    function = "pub fn g{0}(n: u64) -> u64 {{\n    if n > {0} {{\n        return n / 2;\n    }}\n    n + 1\n}}\n"
    return library("g0(n)", "".join(function.format(index) for index in range(count // 6)))


def arms(count: int) -> Files:
    """One large match."""
    return library("match n {\n" + "".join(f"{index} => n ^ {index + 9},\n" for index in range(count)) + "_ => 1 }")


def else_ifs(count: int) -> Files:
    """One long chain of conditions."""
    return library("".join(f"if n == {index} {{\n{index + 1}\n}} else " for index in range(count)) + "{ 1 }")


def nesting(depth: int) -> Files:
    """Blocks within blocks."""
    return library("if n > 0 {\n" * depth + "n" + "\n} else { 0 }" * depth)


SHAPES: list[tuple[Callable[[int], Files], int]] = [
    (crates, 100), (lines, 100_000), (arms, 10_000), (else_ifs, 500), (nesting, 200),
]  # fmt: skip


def write(root: Path, files: Files) -> None:
    """Creates the project."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def cost(command: list[str], root: Path) -> str:
    """The CPU time of a command and its children, and the most memory that one of them used."""
    process = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    return "failed" if status else f"{usage.ru_utime + usage.ru_stime:6.2f} s {usage.ru_maxrss // 1024:5} MB"


def builds(scratch: Path) -> None:
    """A clean `cargo test` and `cargo cover` on each shape, and `cargo cover` again."""
    for shape, largest in SHAPES:
        for size in (largest // 10, largest):
            root = scratch / f"{shape.__name__}{size}"
            write(root, shape(size))
            commands = (["test", "--tests"], ["cover", "--tests", "--strict"], ["cover", "--tests", "--strict"])
            plain, ours, again = (cost(["cargo", *command], root) for command in commands)
            print(f"{shape.__name__:9}{size:7}  plain {plain}  ours {ours}  again {again}", flush=True)
            shutil.rmtree(root)


def frames(root: Path) -> None:
    """The stack that a recursive parser takes for each level."""
    write(root, {"Cargo.toml": manifest("app"), "src/main.rs": PARSER})
    for profile in ("dev", "release"):
        commands = (["run"], ["cover", "run", "--no-report"], ["cover", "run", "--no-report", "--mode", "count"])
        sizes = [run(["cargo", *command, "-q", "--profile", profile], root).strip() for command in commands]
        print(f"a recursive parser's frame, {profile}: plain {sizes[0]}, set {sizes[1]}, count {sizes[2]} bytes")


def suites(scratch: Path) -> None:
    """Many tests under nextest, already built, and the data that --per-test leaves."""
    for count in (500, 5000, 10_000):
        root, files = scratch / str(count), lines(6000)
        test = "#[test]\nfn case_{0}() {{\n    assert!(app::g{1}({0}) + app::g{2}(7) > 0);\n}}\n"
        for index in range(count):
            name = f"tests/suite{index // 500}.rs"
            files[name] = files.get(name, "") + test.format(index, index % 1000, index * 7 % 997)
        write(root, files)
        run(["cargo", "test", "--no-run"], root)
        run(["cargo", "cover", "--no-run"], root)
        commands = (["nextest", "run"], ["cover", "nextest"], ["cover", "nextest", "--per-test"])
        plain, ours, per_test = (cost(["cargo", *command], root) for command in commands)
        size = sum(file.stat().st_size for file in (root / "target/cover/data").iterdir())
        print(f"tests {count:6}  plain {plain}  ours {ours}  --per-test {per_test} {size // 1024:5} KB", flush=True)


def reports(scratch: Path) -> None:
    """Each command that reads data, on 100,000 lines in 500 files and on ten times that."""
    roots = [scratch / "small", scratch / "large"]
    for root, size in zip(roots, (100_000, 1_000_000)):
        generate = ["cargo", "run", "-q", "--release", "--example", "synthetic-data", "--", str(root)]
        run([*generate, f"--lines={size}", "--file-lines=200", "--tests=20"], REPOSITORY)
        write(root, library("n"))
        hunk = "--- a/{0}\n+++ b/{0}\n@@ -4 +4 @@\n-    if found == 1 {{\n+    if found == 0 {{\n"
        (root / "change.diff").write_text("".join(hunk.format(it.relative_to(root)) for it in root.glob("*/src/*.rs")))
    commands = [f"covdata {command} -i data" for command in COMMANDS] + ["covdata verify data"]
    commands += [f"{binary} report -i data {flags}" for flags in FORMATS for binary in ("covdata", "cargo cover")]
    for command in [*commands, "covdata compact data"]:
        print(f"{command:68}", *(cost(command.split(), root) for root in roots), flush=True)


def main() -> None:
    """Runs the parts that are named, or all."""
    parts = {part.__name__: part for part in (builds, frames, suites, reports)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=parts)
    chosen = parser.parse_args().part or parts
    use_this_checkout()
    for name in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
