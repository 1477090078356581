"""Mining tasks from a history"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median

from timing import Bench, note, print_table, require, timed

FIXES = 16
LONG_HISTORIES = (10_000, 100_000)
BASELINE = "homefield==0.2.0"
PYTEST = "pytest==8.4.2"

# A message, and the files that the commit writes.
Commit = tuple[str, dict[str, str]]

START = {"requirements-test.txt": f"{PYTEST}\n", "tests/test_start.py": "def test_start() -> None:\n    pass\n"}
TESTS = """\
import pytest

from lib{n} import total


@pytest.mark.parametrize("size", range({cases}))
def test_total(size: int) -> None:
    assert total(size * 10_000) == size * 10_000 * (size * 10_000 + 1) // 2
"""


def module(n: int, body: str) -> dict[str, str]:
    return {f"lib{n}.py": f"def total(last: int) -> int:\n    {body}\n"}


def tests(n: int, cases: int = 20) -> dict[str, str]:
    return {f"tests/test_lib{n}.py": TESTS.format(n=n, cases=cases)}


def fixes() -> Iterator[Commit]:
    """Each fix follows its fault, and every fourth is followed by a refactor that adds a test."""
    yield "Start the project", START
    for n in range(FIXES):
        yield f"Add the sum {n}", module(n, "return sum(range(last))")
        yield f"Fix the last term of sum {n}", module(n, "return sum(range(last + 1))") | tests(n)
        if n % 4 == 0:
            yield f"Tidy up the sum {n}", module(n, "return sum(range(1, last + 1))") | tests(n, 21)


def hang() -> Iterator[Commit]:
    yield "Add a sum that never ends", module(FIXES, "__import__('time').sleep(3600)")
    yield "Fix the hang in a sum", module(FIXES, "return sum(range(last + 1))") | tests(FIXES)


def build(repo: Path, commits: Iterable[Commit]) -> Path:
    def data(text: str) -> str:
        return f"data {len(text)}\n{text}\n"

    stream = "".join(
        f"commit refs/heads/main\ncommitter bench <bench@example.com> {1_700_000_000 + second} +0000\n{data(message)}"
        + "".join(f"M 100644 inline {path}\n{data(text)}" for path, text in files.items())
        for second, (message, files) in enumerate(commits)
    )
    timed("git", "init", "--quiet", "--initial-branch=main", repo)
    subprocess.run(["git", "-C", repo, "fast-import", "--quiet"], input=stream, text=True, check=True)
    timed("git", "-C", repo, "reset", "--quiet", "--hard")
    return repo


def fix_ids(repo: Path) -> set[str]:
    return set(timed("git", "-C", repo, "rev-list", "--grep=^Fix the last term", "HEAD")[1].split())


def with_orbi(bench: Bench, repo: Path, *options: str) -> float:
    """`init` makes the environment ready, and is not timed. No trial of a fix is cached."""
    timed("git", "-C", repo, "clean", "--quiet", "-fdx")
    with tempfile.TemporaryDirectory() as cache:
        shared = ["--cache-dir", cache, "--format", "json", "-j", str(bench.jobs)]
        timed(bench.orbi, "-C", repo, "init", *shared)
        seconds, stdout = timed(bench.orbi, "-C", repo, "mine", *shared, *options)
    require("what orbi kept", {task["commit"] for task in json.loads(stdout)["tasks"]}, fix_ids(repo))
    return seconds


def with_baseline(tools: Path, repo: Path, runs: int) -> float:
    command = f"{shlex.quote(str(tools / 'python'))} -m pytest -q {{files}}"
    options = ["--test-cmd", command, "--stability-runs", str(runs)]
    seconds, _ = timed(tools / "homefield", "--repo", repo, "mine", *options)
    lines = (repo / ".homefield/tasks.jsonl").read_text().splitlines()
    require("what homefield kept", {json.loads(line)["commit"] for line in lines}, fix_ids(repo))
    return seconds


def side_by_side(bench: Bench, folder: Path) -> None:
    note("mine: installing the baseline")
    timed(sys.executable, "-m", "venv", folder / "venv")
    tools = folder / "venv/bin"
    timed(tools / "pip", "install", "--quiet", BASELINE, PYTEST)
    repo = build(folder / "fixes", fixes())
    rounds = [
        (with_orbi(bench, repo), with_baseline(tools, repo, 3), with_baseline(tools, repo, 2))
        for _ in range(bench.rounds)
    ]
    orbi, by_default, like_orbi = (median(column) for column in zip(*rounds, strict=True))
    hanging = with_orbi(bench, build(folder / "hang", [*fixes(), *hang()]))
    print_table(
        [f"{FIXES} fixes with pytest", "Runs of each side", "Time", "orbi is faster by", "Goal"],
        [
            ["orbi mine", "2", f"{orbi:.1f} s", "", ""],
            ["homefield mine", "3", f"{by_default:.1f} s", f"{by_default / orbi:.2f}x", "1.8x"],
            ["homefield mine --stability-runs 2", "2", f"{like_orbi:.1f} s", f"{like_orbi / orbi:.2f}x", "1.8x"],
            ["orbi mine, with one more commit that hangs", "2", f"{hanging:.1f} s", "", ""],
        ],
    )


def long_history(bench: Bench, folder: Path, length: int) -> list[str]:
    """No commit is a fix, so every one is read and no test runs."""
    edits = ((f"Fix the sum {n}", module(n % 100, f"return {n}")) for n in range(1, length))
    repo = build(folder / f"long-{length}", [("Start the project", START), *edits])
    with tempfile.TemporaryFile("w+") as output:
        command = [str(bench.orbi), "-C", str(repo), "mine", "--no-cache", "--format", "json", "-j", str(bench.jobs)]
        started = os.times().elapsed
        with subprocess.Popen(command, stdout=output) as child:
            usage = os.wait4(child.pid, 0)[2]
        seconds = os.times().elapsed - started
        output.seek(0)
        require("the number of dropped commits", len(json.load(output)["dropped"]), length)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return [f"{length:,}", f"{seconds:.1f} s", f"{usage.ru_utime:.1f} s", f"{megabytes:.0f} MiB"]


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        side_by_side(bench, Path(folder))
        print()
        rows = [long_history(bench, Path(folder), length) for length in LONG_HISTORIES]
        print_table(["Commits read", "Time", "User CPU", "Peak memory"], rows)
