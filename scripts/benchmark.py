#!/usr/bin/env python3
"""Times cargo-cover beside plain `cargo test`, cargo-llvm-cov and Go's covdata.

The contenders take turns, and each figure is a median of wall-clock seconds. Both coverage tools
get `--tests`, since cargo-llvm-cov runs no doctests.
"""

import argparse
import functools
import os
import random
import re
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from crates import CORPUS, REPOSITORY, Crate, run, use_this_checkout
from floors import FLOORS

WORKLOADS = REPOSITORY / "testdata/workloads"
BUILD_CRATES = ["semver", "regex-syntax", "pulldown-cmark", "serde_json", "ripgrep", "anyhow"]
PLAIN, OURS, PEER, KEPT = "plain", "ours", "peer", "peer --no-clean"
COMMANDS = {
    PLAIN: ["cargo", "test"],
    OURS: ["cargo", "cover"],
    PEER: ["cargo", "llvm-cov"],
    KEPT: ["cargo", "llvm-cov", "--no-clean"],
}
MODES = {f"{mode} mode": [*COMMANDS[OURS], "--mode", mode] for mode in ("set", "count")}
LEAST_SECONDS = 3
Timer = Callable[[], float]


class Results:
    """The medians of each piece of work, by crate and contender."""

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds
        self.medians: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)

    def race(self, work: str, subject: str, timers: dict[str, Timer]) -> None:
        """Runs each timer in turn, several times over, and more often if they are quick."""
        times: list[list[float]] = []
        while len(times) < self.rounds or sum(map(sum, times)) < LEAST_SECONDS:
            times.append([timer() for timer in timers.values()])
        medians = dict(zip(timers, map(statistics.median, zip(*times))))
        self.medians[work][subject] = medians
        print(f"{work}, {subject}:", ", ".join(f"{k} {v:.4g}" for k, v in medians.items()), flush=True)

    def divide(self, work: str, subject: str, ours: dict[str, str]) -> None:
        """Makes a piece of work of each of several ways in which we took part in one race."""
        medians = self.medians[work].pop(subject)
        others = {name: median for name, median in medians.items() if name not in ours}
        for name, own_work in ours.items():
            self.medians[own_work][subject] = {**others, OURS: medians[name]}

    def summarise(self) -> None:
        """Prints geometric means, each with the crate that is worst for us."""
        for work, subjects in filter(lambda item: item[1], self.medians.items()):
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


def with_workload(crate: Crate, root: Path) -> Path:
    """A copy of the crate whose only tests keep its code busy, without the others' dependencies."""
    root = Path(shutil.copytree(root, root.parent / "cpu" / crate.name, ignore=lambda *_: ["target"], dirs_exist_ok=True))
    sections = re.split(r"(?m)^(?=\[)", (root / "Cargo.toml").read_text())
    kept = [text for text in sections if not re.match(r"\[(profile|\[(test|bench|example|bin)|.*dev-dep)", text)]
    (root / "Cargo.toml").write_text("".join(kept) + '\n[[test]]\nname = "workload"\n')
    (root / "tests").mkdir(exist_ok=True)
    workload = (WORKLOADS / f"{crate.name}.rs").read_text() + (WORKLOADS / "driver.rs").read_text()
    (root / "tests/workload.rs").write_text(workload)
    return root


def race_workload(results: Results, crate: Crate, root: Path, ours: dict[str, list[str]], threads: list[int]) -> None:
    """Times the workload as each of our commands builds it, beside the plain build and the peer's."""
    root = with_workload(crate, root)
    commands = {PLAIN: COMMANDS[PLAIN], PEER: [*COMMANDS[PEER], "test", "--no-report"]}
    commands.update({name: [*command, "--no-report", "--strict"] for name, command in ours.items()})

    def binary(command: list[str], profile: str) -> str:
        output = run([*command, "--profile", profile, "--test", "workload", "--", "--list"], root)
        return str(root / re.findall(r"Running tests/workload.rs \((.*)\)", output)[0])

    for profile in ("release", "dev"):
        binaries = {name: binary(command, profile) for name, command in commands.items()}
        for count in threads:
            work = f"CPU-bound, {profile}, threads: {count}"
            results.race(work, crate.name, {k: timer([v, f"--test-threads={count}"], root) for k, v in binaries.items()})
            results.divide(work, crate.name, {name: f"{work}, {name}" for name in ours})


def cpu(results: Results, crate: Crate, root: Path) -> None:
    """The run time of tests that keep the crate's code busy."""
    race_workload(results, crate, root, MODES, [1, 2])


@functools.cache
def floor_commands(directory: Path) -> dict[str, list[str]]:
    """Builds each floor's tool, once."""
    return {f"{it.name} for each probe": [str(it.build(directory)), "cover", "--mode", it.mode] for it in FLOORS}


def floor(results: Results, crate: Crate, root: Path) -> None:
    """The same on one thread, beside probes that do less than their job."""
    race_workload(results, crate, root, {**MODES, **floor_commands(root.parent / "floors")}, [1])


def cold(results: Results, crate: Crate, root: Path) -> None:
    """Runs that have to build."""
    ours, peer = ([*COMMANDS[name], *crate.arguments()] for name in (OURS, PEER))
    with tempfile.TemporaryDirectory() as scratch:
        empty = timer([*ours, "--target-dir", scratch + "/target"], root, remover(Path(scratch, "target")))
        # The peer takes nothing from the plain build, so its first run is one from nothing.
        first = timer(ours, root, remover(root / "target/cover"))
        run([*COMMANDS[PLAIN], *crate.arguments()], root)
        timers = {"first": first, PEER: timer(peer, root, remover(root / "target/llvm-cov-target")), "empty": empty}
        results.race("cold", crate.name, timers)
    results.divide("cold", crate.name, {"first": "First run after cargo test", "empty": "From an empty target directory"})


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


def per_test(results: Results, crate: Crate, root: Path) -> None:
    """A suite of over a thousand tests under nextest, already built."""
    commands = {PLAIN: ["cargo", "nextest", "run"], OURS: [*COMMANDS[OURS], "nextest", "--per-test"]}
    for command in commands.values():
        run(command, root)
    results.race("nextest --per-test", crate.name, {k: timer(v, root) for k, v in commands.items()})


def go_shapes(data: Path, scratch: Path) -> dict[str, list[str]]:
    """Arguments for `covdata` on other shapes of data, which are made from the fleet in `data`."""
    one, tiny, programs, raw, half = (scratch / name for name in ("one", "tiny", "programs", "raw", "half"))
    meta, runs = next(data.glob("covmeta.*")), sorted(data.glob("covcounters.*"))
    small_meta = next((REPOSITORY / "testdata/go/count/b").glob("covmeta.*"))
    small_run = next(small_meta.parent.glob("covcounters.*")).read_bytes()
    for directory, source in ((one, meta), (tiny, small_meta), (raw, meta), (half, meta), (programs, None)):
        directory.mkdir()
        if source:
            shutil.copy(source, directory)
    shutil.copy(runs[0], one)
    for index in range(100_000):
        (tiny / f"covcounters{small_meta.suffix}.{index + 1}.1").write_bytes(small_run)
    for index, source in enumerate(runs[:1000]):
        shutil.copy(source, half / f"covcounters{meta.suffix}.{index + 1}.2")
    as_raw = [raw_flavour(source.read_bytes()) for source in runs[:20]]
    for index in range(1000):
        (raw / f"covcounters{meta.suffix}.{index + 1}.3").write_bytes(as_raw[index % 20])
    # Programs differ by leaving out some packages.
    packages = run(["covdata", "pkglist", f"-i={one}"], scratch).split()
    for index in range(500):
        chosen = random.Random(index).sample(packages, len(packages) // 5)
        output = scratch / "program"
        run(["covdata", "merge", f"-i={one}", f"-pkg={','.join(chosen)}", f"-o={output}"], scratch)
        run([os.environ["GO_COVDATA"], "merge", f"-i={output}", f"-o={programs}"], scratch)
        shutil.rmtree(output)
    merged = f"-o={scratch}/merged"
    return {
        "merge, one file": ["merge", f"-i={one}", merged],
        "merge, 100,000 tiny files": ["merge", f"-i={tiny}", merged],
        "merge, 500 programs": ["merge", f"-i={programs}", merged],
        "merge -pcombine, 500 programs": ["merge", "-pcombine", f"-i={programs}", merged],
        "merge, 1,000 raw files": ["merge", f"-i={raw}", merged],
        "subtract": ["subtract", f"-i={data},{half}", merged],
        "intersect": ["intersect", f"-i={data},{half}", merged],
    }


def raw_flavour(file: bytes) -> bytes:
    """A counter file of one segment, with 4 bytes for each value instead of a varint."""
    start = 48 + sum(struct.unpack_from("<II", file, 40))
    values, value, shift = [], 0, 0
    for byte in file[start:-16]:
        value, shift = value | (byte & 127) << shift, shift + 7
        if byte < 128:
            values.append(value)
            value, shift = 0, 0
    return file[:24] + b"\1" + file[25:start] + struct.pack(f"<{len(values)}I", *values) + file[-16:]


def fleet(results: Results, data: Path) -> None:
    """Go's own tool and ours, on a directory of Go data from one program."""
    with tempfile.TemporaryDirectory() as scratch:
        merged = Path(scratch, "merged")

        def empty_output() -> None:
            remover(merged)()
            merged.mkdir()

        works = {
            "merge": ["merge", f"-i={data}", f"-o={merged}"],
            "percent": ["percent", f"-i={data}"],
            "textfmt": ["textfmt", f"-i={data}", f"-o={scratch}/text"],
            **go_shapes(data, Path(scratch)),
        }
        for name, arguments in works.items():
            programs = {OURS: "covdata", "Go": os.environ["GO_COVDATA"]}
            timers = {k: timer([v, *arguments], data, empty_output) for k, v in programs.items()}
            results.race(f"covdata {name}", data.name, timers)


def service(results: Results, directory: Path) -> None:
    """Seconds for a million requests to `testdata/service` on loopback."""
    root = Path(shutil.copytree(REPOSITORY / "testdata/service", directory / "service", dirs_exist_ok=True))
    run(["cargo", "build", "--release"], root)
    run(["cargo", "cover", "build", "--release"], root)
    run(["cargo", "rustc", "--release", "--target-dir=target/llvm", "--", "-Cinstrument-coverage"], root)

    def loaded(binary: str) -> Timer:
        def timed() -> float:
            with subprocess.Popen([root / binary], stdout=subprocess.PIPE, text=True) as server:
                url = f"http://127.0.0.1:{int(next(server.stdout or iter([])))}/price?item=green-tea-500&count=3"
                report = run(["wrk", "-t1", "-c8", "-d2s", url], root)
                server.kill()
            return 1e6 / float(re.findall(r"Requests/sec:\s+(\S+)", report)[0])

        return timed

    places = {PLAIN: "target", OURS: "target/cover", PEER: "target/llvm"}
    results.race("A service under load", "service", {k: loaded(f"{v}/release/service") for k, v in places.items()})


def main() -> int:
    """Runs the parts that are asked for, or else all that time the tool as it is."""
    busy = [path.stem for path in WORKLOADS.iterdir()]
    parts = {
        "cpu": (cpu, busy),
        "floor": (floor, busy),
        "cold": (cold, BUILD_CRATES),
        "warm": (warm, BUILD_CRATES),
        "per-test": (per_test, ["pulldown-cmark", "bytes"]),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where to unpack, outside this repository")
    parser.add_argument("--part", action="append", choices=[*parts, "service", "fleet"])
    parser.add_argument("--crate", action="append", help="only this crate of the corpus")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--fleet", type=Path, help="Go coverage data; set GO_COVDATA to a built cmd/covdata")
    options = parser.parse_args()
    chosen = options.part or [*parts.keys() - {"floor"}, "service"]
    use_this_checkout()
    results = Results(options.rounds)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(LLVM_PROFILE_FILE=f"{scratch}/%m.profraw", RUSTCOVERDIR=scratch)
        for name, (part, subjects) in parts.items():
            for crate in CORPUS if name in chosen else []:
                if crate.name in subjects and crate.name in (options.crate or [crate.name]):
                    part(results, crate, crate.unpack(options.directory.resolve()))
        if "service" in chosen:
            service(results, options.directory.resolve())
    if options.fleet:
        fleet(results, options.fleet.resolve())
    results.summarise()
    return 0


if __name__ == "__main__":
    sys.exit(main())
