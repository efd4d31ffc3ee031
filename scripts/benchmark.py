#!/usr/bin/env python3
"""Times cargo-cover beside plain `cargo test`, cargo-llvm-cov and Go's covdata.

The contenders take turns, and each figure is a median of wall-clock seconds. Both coverage tools
get `--tests`, since cargo-llvm-cov runs no doctests.
"""

import argparse
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from crates import CORPUS, REPOSITORY, Crate, run, use_this_checkout

WORKLOADS = REPOSITORY / "testdata/workloads"
BUILD_CRATES = ["semver", "regex-syntax", "pulldown-cmark", "serde_json", "ripgrep", "anyhow"]
PLAIN, OURS, PEER, KEPT = "plain", "ours", "peer", "peer --no-clean"
COMMANDS = {
    PLAIN: ["cargo", "test"],
    OURS: ["cargo", "cover"],
    PEER: ["cargo", "llvm-cov"],
    KEPT: ["cargo", "llvm-cov", "--no-clean"],
}
Timer = Callable[[], float]


class Results:
    """The medians of each piece of work, by crate and contender."""

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds
        self.medians: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)

    def race(self, work: str, subject: str, timers: dict[str, Timer]) -> None:
        """Runs each timer in turn, several times over."""
        times = [[timer() for timer in timers.values()] for _ in range(self.rounds)]
        medians = dict(zip(timers, map(statistics.median, zip(*times))))
        self.medians[work][subject] = medians
        print(f"{work}, {subject}:", ", ".join(f"{k} {v:.3f}" for k, v in medians.items()), flush=True)

    def summarise(self) -> None:
        """Prints geometric means, each with the crate that is worst for us."""
        for work, subjects in self.medians.items():
            cells = []
            for other in [name for name in next(iter(subjects.values())) if name != OURS]:
                gains = {name: times[other] / times[OURS] for name, times in subjects.items()}
                mean, worst = statistics.geometric_mean(gains.values()), min(gains, key=gains.__getitem__)
                if other == PLAIN:
                    cells.append(f"{1 / mean:.2f}x plain (worst {1 / gains[worst]:.2f}, {worst})")
                else:
                    cells.append(f"{mean:.2f}x as fast as {other} (worst {gains[worst]:.2f}, {worst})")
            print(f"| {work} | " + " | ".join(cells) + " |")


def timer(command: list[str], root: Path, prepare: Callable[[], object] = lambda: None) -> Timer:
    """Times a command, after some preparation that is not timed."""

    def timed() -> float:
        prepare()
        start = time.perf_counter()
        run(command, root)
        return time.perf_counter() - start

    return timed


def remover(directory: Path) -> Callable[[], None]:
    """Removes a directory if it is there."""
    return lambda: shutil.rmtree(directory, ignore_errors=True)


def cpu(results: Results, crate: Crate, root: Path) -> None:
    """The run time of tests that keep the crate's code busy."""
    test = root / "tests/workload.rs"
    test.parent.mkdir(exist_ok=True)
    manifest = (root / "Cargo.toml").read_text()
    test.write_text((WORKLOADS / f"{crate.name}.rs").read_text() + (WORKLOADS / "driver.rs").read_text())
    (root / "Cargo.toml").write_text(manifest + '\n[[test]]\nname = "workload"\n')

    def binary(command: list[str], profile: list[str]) -> str:
        output = run([*command, *profile, "--test", "workload", "--", "--list"], root)
        return str(root / re.findall(r"Running tests/workload.rs \((.*)\)", output)[0])

    try:
        for name, profile in (("release", ["--release"]), ("dev", [])):
            others = {
                PLAIN: binary(COMMANDS[PLAIN], profile),
                PEER: binary([*COMMANDS[PEER], "test", "--no-report"], profile),
            }
            for mode in ("set", "count"):
                binaries = {**others, OURS: binary([*COMMANDS[OURS], "--no-report", "--mode", mode], profile)}
                for threads in (1, 2):
                    timers = {k: timer([v, f"--test-threads={threads}"], root) for k, v in binaries.items()}
                    results.race(f"CPU-bound, {name}, {mode}, threads: {threads}", crate.name, timers)
    finally:
        test.unlink()
        (root / "Cargo.toml").write_text(manifest)


def cold(results: Results, crate: Crate, root: Path) -> None:
    """Runs that have to build."""
    ours, peer = ([*COMMANDS[name], *crate.arguments()] for name in (OURS, PEER))
    with tempfile.TemporaryDirectory() as scratch:
        empty = timer([*ours, "--target-dir", scratch + "/target"], root, remover(Path(scratch, "target")))
        # The peer takes nothing from the plain build, so its first run is one from nothing.
        first = timer(ours, root, remover(root / "target/cover"))
        run([*COMMANDS[PLAIN], *crate.arguments()], root)
        timers = {OURS: first, PEER: timer(peer, root, remover(root / "target/llvm-cov-target")), "empty": empty}
        results.race("First run after cargo test", crate.name, timers)
    medians = results.medians["First run after cargo test"][crate.name]
    results.medians["From an empty target directory"][crate.name] = {OURS: medians.pop("empty"), PEER: medians[PEER]}


def warm(results: Results, crate: Crate, root: Path) -> None:
    """Runs after another, and reports on their data."""
    commands = {name: [*command, *crate.arguments()] for name, command in COMMANDS.items()}
    for command in commands.values():
        run(command, root)
    results.race("Again, nothing changed", crate.name, {k: timer(v, root) for k, v in commands.items()})
    run(commands[PEER], root)
    with tempfile.TemporaryDirectory() as scratch:
        for name, flags in (("LCOV", ["--lcov", "--output-path", scratch + "/lcov"]), ("HTML", ["--html"])):
            timers = {k: timer([*COMMANDS[k], "report", *flags], root) for k in (OURS, PEER)}
            results.race(f"Data to {name}", crate.name, timers)

    source = next(path for path in (root / "src/lib.rs", root / "crates/core/main.rs") if path.exists())
    original = source.read_text()

    def edit() -> None:
        body = "    core::hint::black_box(());\n" * (1 + time.time_ns() // 1000 % 3)
        source.write_text(f"{original}\n#[doc(hidden)]\npub fn edited() -> u128 {{\n{body}    {time.time_ns()}\n}}\n")

    try:
        timers = {name: timer(command, root, edit) for name, command in commands.items()}
        for name in (PLAIN, OURS):
            timers[name]()
        results.race("After editing one function", crate.name, timers)
    finally:
        source.write_text(original)


def fleet(results: Results, data: Path, go_covdata: str) -> None:
    """Go's own tool and ours, on a directory of Go data."""
    with tempfile.TemporaryDirectory() as scratch:
        merged = Path(scratch, "merged")

        def empty_output() -> None:
            remover(merged)()
            merged.mkdir()

        for name, output in (("merge", [f"-o={merged}"]), ("percent", []), ("textfmt", [f"-o={scratch}/text"])):
            programs = {OURS: "covdata", "Go": go_covdata}
            timers = {k: timer([v, name, f"-i={data}", *output], data, empty_output) for k, v in programs.items()}
            results.race(f"covdata {name}", data.name, timers)


def main() -> int:
    """Runs the parts that are asked for, or all."""
    parts = {"cpu": cpu, "cold": cold, "warm": warm}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where to unpack, outside this repository")
    parser.add_argument("--part", action="append", choices=[*parts, "fleet"])
    parser.add_argument("--crate", action="append", help="only this crate of the corpus")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--fleet", type=Path, help="a directory of Go coverage data")
    parser.add_argument("--go-covdata", help="from `go build -o go-covdata cmd/covdata`")
    options = parser.parse_args()
    use_this_checkout()
    results = Results(options.rounds)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(LLVM_PROFILE_FILE=f"{scratch}/%m.profraw", RUSTCOVERDIR=scratch)
        for name, part in parts.items():
            for crate in CORPUS if name in (options.part or parts) else []:
                has_work = (WORKLOADS / f"{crate.name}.rs").exists() if part is cpu else crate.name in BUILD_CRATES
                if has_work and crate.name in (options.crate or [crate.name]):
                    part(results, crate, crate.unpack(options.directory.resolve()))
    if options.fleet and options.go_covdata:
        fleet(results, options.fleet.resolve(), options.go_covdata)
    results.summarise()
    return 0


if __name__ == "__main__":
    sys.exit(main())
