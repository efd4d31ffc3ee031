#!/usr/bin/env python3
"""Checks cargo-cover on published crates, against plain `cargo test` and cargo-llvm-cov.

For each crate: the same tests pass, with --strict; under 1% of lines are not measured; and hit or
missed agrees with cargo-llvm-cov on at least 99% of the lines that both report.
"""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

from crates import CORPUS, Crate, run, use_this_checkout

Lines = dict[tuple[Path, int], bool]


def outcomes(output: str) -> Counter[str]:
    """How many tests passed, failed and were ignored."""
    found = Counter[str]()
    for result in re.findall(r"test result: .*", output):
        for count, kind in re.findall(r"(\d+) (passed|failed|ignored)", result):
            found[kind] += int(count)
    return found


def read_lcov(path: Path, root: Path) -> Lines:
    """Whether each line was hit."""
    lines: Lines = {}
    source = root
    for record in path.read_text().splitlines():
        kind, _, value = record.partition(":")
        if kind == "SF":
            source = (root / value).resolve()
        elif kind == "DA":
            number, count = value.split(",")[:2]
            lines[source, int(number)] = int(count) > 0
    return lines


def check(crate: Crate, directory: Path, options: argparse.Namespace) -> bool:
    """Prints the crate's row, and says whether it is within the limits."""
    root = crate.unpack(directory)
    ours, theirs, summary = (root / "target" / name for name in ("a.lcov", "b.lcov", "a.json"))
    selections = [crate.arguments(doctests=not options.no_doctests)]
    if crate.targets and not options.no_doctests:
        selections.insert(0, [*crate.features.split(), "--doc"])
    plain, probed = Counter[str](), Counter[str]()
    for selection in selections:
        plain += outcomes(run(["cargo", "test", "--no-fail-fast", *selection], root, check=False))
        probed += outcomes(run(["cargo", "cover", "--strict", "--ignore-run-fail", *selection], root))
    run(["cargo", "cover", "report", "--json", "--output-path", str(summary)], root)
    totals = json.loads(summary.read_text())["data"][0]["totals"]
    unmeasured = totals["not_measured_lines"]
    share = unmeasured / (unmeasured + totals["lines"]["count"])
    row = f"{crate.name:16} {probed['passed']:5} passed, {probed['failed']} failed"
    row += f"{'' if plain == probed else f' (plain: {dict(plain)})'}  {share:6.2%} not measured"
    agreement = 1.0
    if not options.no_peer:
        same = ["--ignore-run-fail", *crate.arguments(), "--lcov", "--output-path"]
        if selections[-1] == crate.arguments():
            run(["cargo", "cover", "report", "--lcov", "--output-path", str(ours)], root)
        else:
            run(["cargo", "cover", "--strict", *same, str(ours)], root)
        run(["cargo", "llvm-cov", *same, str(theirs)], root)
        our_lines, their_lines = read_lcov(ours, root), read_lcov(theirs, root)
        shared = sorted(our_lines.keys() & their_lines.keys())
        differing = [line for line in shared if our_lines[line] != their_lines[line]]
        agreement = 1 - len(differing) / len(shared)
        row += f"  {agreement:7.2%} agree ({len(differing)} of {len(shared)} lines differ)"
        for path, number in differing[: options.show]:
            state = "hit" if our_lines[path, number] else "missed"
            text = path.read_text().split("\n")[number - 1].strip()
            row += f"\n    {path.relative_to(root)}:{number}: we say {state}: {text}"
    print(row, flush=True)
    return plain == probed and plain["passed"] > 0 and share < 0.01 and agreement >= 0.99


def main() -> int:
    """Checks the crates that are named, or all of them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where to unpack, outside this repository")
    parser.add_argument("crates", nargs="*", help="NAME from the corpus, or NAME@VERSION[:FEATURES]")
    parser.add_argument("--show", type=int, default=0, help="list this many lines that differ")
    parser.add_argument("--no-peer", action="store_true", help="do not run cargo-llvm-cov")
    parser.add_argument("--no-doctests", action="store_true", help="leave doctests out")
    options = parser.parse_intermixed_args()
    use_this_checkout()
    crates = [] if options.crates else CORPUS
    for spec in options.crates:
        name, version, features = [*re.split("[@:]", spec), "", ""][:3]
        listed = [crate for crate in CORPUS if crate.name == name and not version]
        crates += listed or [Crate(name, version, features and f"--features {features}")]
    return 0 if all([check(crate, options.directory.resolve(), options) for crate in crates]) else 1


if __name__ == "__main__":
    sys.exit(main())
