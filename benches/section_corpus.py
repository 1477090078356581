"""Calibrating the corpus"""

import json
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

from timing import RECIPES, ROOT, Bench, note, print_table, require, timed

WARM_RUNS = 5

# For each task: its problem codes, and how many tests fail on each revision.
Expected = dict[str, dict[str, Any]]


def require_trials(who: str, trials: Iterable[tuple[str, str, dict[str, Any]]], expected: Expected) -> None:
    found = sorted((task, revision, trial["outcome"], len(trial["failed"])) for task, revision, trial in trials)
    right = sorted(
        (name, revision, "fail" if count else "pass", count)
        for name, task in expected.items()
        for revision, count in task["failing"].items()
    )
    require(f"a trial of {who}", found, right)


def by_hand(bench: Bench, repo: Path, expected: Expected) -> float:
    seconds, stdout = timed(sys.executable, ROOT / "benches/by-hand", repo, "-j", str(bench.jobs))
    trials = map(json.loads, stdout.splitlines())
    require_trials("by-hand", ((trial["task"], trial["revision"], trial) for trial in trials), expected)
    return seconds


def calibrate(bench: Bench, repo: Path, expected: Expected, cache: str) -> float:
    problems = {name: task["problems"] for name, task in expected.items()}
    same_work = ["--repeat", "1", "--probes", "off", "-j", str(bench.jobs)]
    options = [*same_work, "--format", "json", "--cache-dir", cache]
    seconds, stdout = timed(bench.orbi, "-C", repo, "calibrate", *options, exits=int(any(problems.values())))
    tasks = json.loads(stdout)["tasks"]
    require_trials("orbi", ((task["name"], row["name"], row) for task in tasks for row in task["revisions"]), expected)
    codes = {task["name"]: sorted({problem["code"] for problem in task["problems"]}) for task in tasks}
    require("a verdict of orbi", codes, problems)
    return seconds


def compare(bench: Bench, repo: Path, expected: Expected) -> list[float]:
    """Gives the median seconds by hand, with an empty orbi cache, and with a full one."""
    note(f"{repo.name}: filling the package caches")
    by_hand(bench, repo, expected)
    baseline, cold, warm = [], [], []
    for number in range(1, bench.rounds + 1):
        note(f"{repo.name}: round {number} of {bench.rounds}")
        baseline.append(by_hand(bench, repo, expected))
        with tempfile.TemporaryDirectory() as cache:
            cold.append(calibrate(bench, repo, expected, cache))
            warm += [calibrate(bench, repo, expected, cache) for _ in range(WARM_RUNS)]
    return [median(baseline), median(cold), median(warm)]


def run(bench: Bench) -> None:
    times = {}
    for case, expected in json.loads((RECIPES / "expected.json").read_text()).items():
        times[case] = compare(bench, bench.case(case), expected)
    times["all"] = [sum(column) for column in zip(*times.values(), strict=True)]
    rows = [
        [case, f"{hand:.1f} s", f"{cold:.1f} s", f"{hand / cold:.2f}x", f"{warm * 1000:.0f} ms", f"{hand / warm:.0f}x"]
        for case, (hand, cold, warm) in times.items()
    ]
    print_table(["Case", "By hand", "orbi, cold", "Speed-up", "orbi, warm", "Speed-up"], rows)
