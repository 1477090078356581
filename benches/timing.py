"""What every section of the benchmark uses."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RECIPES = ROOT / "testdata/corpus"


@dataclass(frozen=True)
class Bench:
    orbi: Path
    corpus: Path
    jobs: int
    rounds: int
    project: Path | None

    def case(self, name: str) -> Path:
        """Gives a repository of the corpus, which is built on first use."""
        if not (self.corpus / name).exists():
            note(f"{name}: building the repository")
            timed(RECIPES / "make", self.corpus, name)
        return self.corpus / name


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def timed(*command: str | Path, exits: int = 0) -> tuple[float, str]:
    """Gives the seconds that a command took, and its stdout."""
    # One target folder for all checkouts would let the baseline's trials run each other's binaries.
    environment = {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}
    started = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode != exits:
        sys.exit(f"{done.stdout}{done.stderr}{' '.join(map(str, command))} exited {done.returncode}, not {exits}")
    return seconds, done.stdout


@dataclass(frozen=True)
class Measured:
    seconds: float
    # The peak of its largest process.
    megabytes: float
    stdout: str


def measured(*command: str | Path, exits: int = 0) -> Measured:
    """A child's peak memory starts from its parent's, so a small new process starts the command."""
    _, output = timed(sys.executable, "-S", ROOT / "benches/peak.py", *command, exits=exits)
    stdout, _, figures = output.rpartition("\0")
    seconds, megabytes = map(float, figures.split())
    return Measured(seconds, megabytes, stdout)


def commit_all(repo: Path, branch: str) -> None:
    """Commits every file but `.orbi/`, and leaves a branch there."""
    git = ["git", "-C", str(repo), "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    timed(*git, "add", "--", ".", ":!.orbi")
    timed(*git, "commit", "--quiet", "--no-gpg-sign", "--message", branch)
    timed(*git, "branch", branch)


def require(what: str, found: object, expected: object) -> None:
    if found != expected:
        sys.exit(f"{what} is wrong\n  expected {expected}\n  found    {found}")


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in [header, ["-" * width for width in widths], *rows]:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|")
