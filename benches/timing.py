"""What every section of the benchmark uses."""

import os
import subprocess
import sys
import tempfile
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


@dataclass(frozen=True)
class Measured:
    seconds: float
    stdout: str
    # The peak of its largest process.
    megabytes: float


def timed(*command: str | Path, exits: int = 0) -> tuple[float, str]:
    """Gives the seconds that a command took, and its stdout."""
    run = measured(*command, exits=exits)
    return run.seconds, run.stdout


def measured(*command: str | Path, exits: int = 0) -> Measured:
    # One target folder for all checkouts would let the baseline's trials run each other's binaries.
    environment = {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}
    with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
        started = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=out, stderr=err) as child:
            _, status, usage = os.wait4(child.pid, 0)
        seconds, code = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        stdout, stderr = (Path(file.name).read_text() for file in (out, err))
    if code != exits:
        sys.exit(f"{stdout}{stderr}{' '.join(map(str, command))} exited {code}, not {exits}")
    return Measured(seconds, stdout, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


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
