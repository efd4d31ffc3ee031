"""The published crates that the corpus check and the benchmark run on, and how to run things."""

import os
import shutil
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Crate:
    """A crate with its own tests. `targets` replaces `--tests` where not all of them build."""

    name: str
    version: str
    features: str = ""
    targets: str = ""

    def arguments(self, doctests: bool = False) -> list[str]:
        """Cargo's arguments for its tests."""
        return (self.features + " " + (self.targets or ("" if doctests else "--tests"))).split()

    def unpack(self, directory: Path) -> Path:
        """Unpacks it as a workspace of its own, unless that has been done."""
        root = directory / self.name
        if not root.exists():
            directory.mkdir(parents=True, exist_ok=True)
            run(["cargo", "info", f"{self.name}@{self.version}"], directory)
            home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
            archive = next(home.glob(f"registry/cache/*/{self.name}-{self.version}.crate"))
            with tarfile.open(archive) as files:
                files.extractall(directory, filter="data")
            (directory / f"{self.name}-{self.version}").rename(root)
            manifest = (root / "Cargo.toml").read_text()
            if "\n[workspace" not in manifest:
                (root / "Cargo.toml").write_text(manifest + "\n[workspace]\n")
        return root


CORPUS = [
    Crate("semver", "1.0.28"),
    Crate("regex-syntax", "0.8.12"),
    Crate("pulldown-cmark", "0.13.6"),
    Crate("ripgrep", "15.2.0"),
    Crate("serde_json", "1.0.158"),
    Crate("bytes", "1.12.2"),
    Crate("memchr", "2.8.4"),
    Crate("heapless", "0.9.4"),
    Crate("itertools", "0.16.0"),
    Crate("anyhow", "1.0.105"),
    Crate("tracing-core", "0.1.37"),
    Crate("rayon", "1.12.0"),
    Crate("base64", "0.23.1"),
    Crate(
        "tokio",
        "1.52.1",
        "--features full,test-util",
        "--lib --test sync_mpsc --test macros_select --test rt_common",
    ),
]


def use_this_checkout() -> None:
    """Builds the tool and puts it first on the path, and tells cargo-llvm-cov of a system LLVM."""
    if "COVER_BIN_DIR" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=REPOSITORY, check=True)
    directory = os.environ.get("COVER_BIN_DIR", REPOSITORY / "target/release")
    os.environ["PATH"] = f"{directory}{os.pathsep}{os.environ['PATH']}"
    os.environ["RUST_BACKTRACE"] = "0"
    for variable, program in (("LLVM_COV", "llvm-cov-22"), ("LLVM_PROFDATA", "llvm-profdata-22")):
        if path := shutil.which(program):
            os.environ.setdefault(variable, path)


def run(command: list[str], directory: Path, check: bool = True) -> str:
    """Runs a command and returns all that it printed."""
    done = subprocess.run(
        command, cwd=directory, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT, text=True, errors="replace", check=False,
    )  # fmt: skip
    if check and done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed in {directory}:\n{done.stdout[-3000:]}")
    return done.stdout
