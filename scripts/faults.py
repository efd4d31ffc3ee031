#!/usr/bin/env python3
"""Seeds one-line faults in a real crate, and checks that `affected` selects every failing test."""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from crates import CORPUS, run, use_this_checkout

SWAPS = [
    (" == ", " != "), (" != ", " == "), (" < ", " <= "), (" > ", " >= "), (" <= ", " < "),
    (" >= ", " > "), (" && ", " || "), (" || ", " && "), (" + ", " - "), (" - ", " + "),
    (" * ", " + "), ("true", "false"), ("false", "true"), ("if !", "if "),
    ("::Less", "::Greater"), ("::Greater", "::Less"), (" = 0;", " = 1;"), (" = 32;", " = 31;"),
]  # fmt: skip

# A test's binary, without the package, and its name.
Test = tuple[str, str]


@dataclass(frozen=True)
class Fault:
    """A replacement in one line, which is counted from 0."""

    path: Path
    line: int
    old: str
    new: str


def faults(root: Path) -> Iterator[Fault]:
    """Every swap in every line of code, whether or not it is in a function."""
    for path in sorted(root.glob("src/**/*.rs")):
        for number, line in enumerate(path.read_text().split("\n")):
            code = "" if line.strip().startswith(("#", "/")) else line.split("//")[0]
            yield from (Fault(path, number, old, new) for old, new in SWAPS if old in code)


def failing_tests(root: Path, arguments: list[str]) -> set[Test] | None:
    """What fails in a full run, which shares the build; None if the crate does not build."""
    command = "cargo cover nextest --no-report --color=never".split()
    output = run(command + arguments, root, check=False)
    if "Summary [" not in output:
        return None
    summary = output.split("Summary [")[1]
    return set(re.findall(r"^ *(?:FAIL|TIMEOUT|SIG\w+|ABORT) \[.*?\] (?:\(.*?\) )?(\S+) (\S+)$", summary, re.M))


def selected_tests(root: Path, arguments: list[str]) -> tuple[set[Test], int]:
    """The selection, and the number of all tests."""
    command = ["cargo", "cover", "affected", "--since", "HEAD", *arguments]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True)
    rows = (line.split("\t") for line in done.stdout.splitlines())
    return {(row[1], row[3]) for row in rows}, int(re.findall(r" of (\d+) tests? selected", done.stderr)[-1])


def record(root: Path, arguments: list[str]) -> None:
    """Commits the crate, with a time limit for tests that a fault makes endless, and runs it."""
    (root / ".config").mkdir(exist_ok=True)
    limit = 'slow-timeout = { period = "5s", terminate-after = 1 }'
    (root / ".config/nextest.toml").write_text(f"[profile.default]\nfail-fast = false\n{limit}\n")
    (root / ".gitignore").write_text("target\n")
    author = "-c user.name=faults -c user.email=faults@example.com"
    for command in ("init -q", "add -A", f"{author} commit -q --allow-empty -m base"):
        run(["git", *command.split()], root)
    run(["cargo", "cover", "nextest", "--per-test", "--no-report", *arguments], root)


def main() -> int:
    """Prints a line for each fault, and a summary."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crate", default="semver", choices=[crate.name for crate in CORPUS])
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    use_this_checkout()
    os.environ["CARGO_PROFILE_DEV_DEBUG"] = "0"
    crate = next(crate for crate in CORPUS if crate.name == options.crate)
    shares: list[float] = []
    caught = missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        root, arguments = crate.unpack(Path(scratch)), crate.arguments()
        record(root, arguments)
        candidates = list(faults(root))
        random.Random(options.seed).shuffle(candidates)
        while candidates and len(shares) < options.count:
            fault = candidates.pop()
            original = fault.path.read_text()
            lines = original.split("\n")
            lines[fault.line] = lines[fault.line].replace(fault.old, fault.new, 1)
            fault.path.write_text("\n".join(lines))
            if (failing := failing_tests(root, arguments)) is not None:
                selected, total = selected_tests(root, arguments)
                shares.append(len(selected) / total)
                caught, missed = caught + bool(failing), missed + len(failing - selected)
                place = f"{fault.path.relative_to(root)}:{fault.line + 1}"
                print(f"{place}: {len(failing)} fail, {len(selected)} of {total} selected", flush=True)
                for binary, name in sorted(failing - selected):
                    print(f"  NOT SELECTED: {binary} {name}")
            fault.path.write_text(original)
    if not shares:
        sys.exit("no fault built")
    print(f"{len(shares)} faults, {caught} of which fail a test; {missed} failing tests not selected")
    print(
        f"selected: median {statistics.median(shares):.0%}, mean {statistics.mean(shares):.0%}, "
        f"least {min(shares):.0%}; everything for {shares.count(1)} faults"
    )
    return int(missed > 0 or caught == 0 or len(shares) < options.count)


if __name__ == "__main__":
    sys.exit(main())
