"""Builds of the tool whose probes do less than their job, to show what no probe can beat.

Their coverage is wrong. They are made for x86-64 Linux, by editing a copy of the probes' assembly.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path

from crates import REPOSITORY, run

FORMS = "runtime/src/forms.rs"
NO_BRANCH = ("\\nje 3f", "")


@dataclass(frozen=True)
class Floor:
    """What is left of each probe of a mode, and the replacements that leave it."""

    name: str
    mode: str
    replacements: list[tuple[str, str]]

    def build(self, directory: Path) -> Path:
        """Returns its `cargo-cover`. All are built in one directory, to share their dependencies."""
        source = directory / "source"
        # Only the edited file gets a new time, and so makes Cargo build again.
        shutil.copytree(REPOSITORY, source, ignore=shutil.ignore_patterns("target", ".git"), dirs_exist_ok=True)
        text = (source / FORMS).read_text()
        for old, new in self.replacements:
            if old not in text:
                raise RuntimeError(f"{FORMS} no longer has `{old}`; update the floor `{self.name}` in {__file__}")
            text = text.replace(old, new)
        (source / FORMS).write_text(text)
        run(["cargo", "build", "--locked", "--bin=cargo-cover", "--target-dir", str(directory / "target")], source)
        (directory / self.name).mkdir(exist_ok=True)
        return Path(shutil.copy(directory / "target/debug/cargo-cover", directory / self.name))


FLOORS = [
    Floor("no instruction", "set", [NO_BRANCH, ("cmp byte ptr", "//")]),
    Floor("a nop", "set", [NO_BRANCH, ("cmp byte ptr", "nop //")]),
    Floor("a load", "set", [NO_BRANCH]),
    Floor("a store", "set", [NO_BRANCH, ("cmp byte ptr", "mov byte ptr")]),
    Floor(
        "an increment",
        "count",
        [
            NO_BRANCH,
            ("test {0},{0}", ""),
            ("match crate::__cover::THREAD.address", "match &raw const crate::__cover::SLOTS as usize"),
            ("crate::__cover::THREAD.address", "&raw const crate::__cover::SLOTS"),
        ],
    ),
]
