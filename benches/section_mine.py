"""Mining tasks from a history"""

import json
import shlex
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median

from histories import Commit, extend
from timing import Bench, measured, note, print_table, require, timed

FIXES = 16
LONG_HISTORIES = (10_000, 100_000)
BASELINE = "homefield==0.2.0"
PYTEST = "pytest==8.4.2"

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
    extend(repo, "main", None, commits)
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
    run = measured(bench.orbi, "-C", repo, "mine", "--no-cache", "--format", "json", "-j", str(bench.jobs), exits=1)
    require("the number of dropped commits", len(json.loads(run.stdout)["dropped"]), length)
    return [f"{length:,}", f"{run.seconds:.1f} s", f"{run.megabytes:.0f} MB"]


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        side_by_side(bench, Path(folder))
        print()
        rows = [long_history(bench, Path(folder), length) for length in LONG_HISTORIES]
        print_table(["Commits read", "Time", "Peak memory"], rows)
