"""orbi's own cost for a trial"""

import json
import tempfile
from pathlib import Path
from statistics import median

from histories import extend, write
from timing import Bench, measured, note, print_table, require

TASKS = 20
GOALS = {2_000: "30 ms", 100_000: "100 ms"}

CONFIG = """\
version: 1
setup: {run: touch installed, inputs: ["**/needs.txt"]}
calibration: {repeat: 1, probes: "off"}
grader:
  hidden: ["tests/**"]
  checks: [{run: ". src/level.sh; . tests/run.sh", report: tap}]
"""
VERDICT = '[ $level = {level} ] || printf "not "; echo ok - level\n'


def build(repo: Path, files: int, tasks: int, runner: str) -> None:
    """No two trials are on the same tree."""
    others = {f"src/area{n // 1000}/part{n // 20}/file{n}.sh": f"echo {n}\n" for n in range(files)}
    levels = [
        {"src/level.sh": f"level={n}\n", "tests/run.sh": VERDICT.format(level=n) + runner} for n in range(tasks + 1)
    ]
    ids = extend(repo, "main", None, [("", changed) for changed in [others | {"needs.txt": ""}, *levels]])[1:]
    declared = {
        f".orbi/tasks/t{n}.yml": f"issue: Raise it.\nbase: {ids[n]}\ngood: {ids[n + 1]}\n" for n in range(tasks)
    }
    write(repo, {".orbi/config.yml": CONFIG, **declared})


def calibrate(bench: Bench, repo: Path, cache: str, *tasks: str) -> tuple[float, float]:
    run = measured(bench.orbi, "-C", repo, "calibrate", *tasks, "-j", "1", "--cache-dir", cache, "--format", "json")
    rows = [row for task in json.loads(run.stdout)["tasks"] for row in task["revisions"]]
    require("the trials that ran", sum(not row["cached"] for row in rows), 2 * len(tasks))
    return run.seconds, run.megabytes


def on_tree(bench: Bench, folder: Path, files: int) -> list[str]:
    note(f"a tree of {files} files")
    build(repo := folder / f"tree-{files}", files, 1 + TASKS, "echo 1..1\n")
    rounds = []
    for _ in range(bench.rounds):
        with tempfile.TemporaryDirectory() as cache:
            first, _ = calibrate(bench, repo, cache, "t0")
            rounds.append((first, *calibrate(bench, repo, cache, *(f"t{n + 1}" for n in range(TASKS)))))
    first, rest, megabytes = (median(column) for column in zip(*rounds, strict=True))
    return [f"{files:,}", f"{first:.2f} s", f"{rest / (2 * TASKS) * 1000:.0f} ms", GOALS[files], f"{megabytes:.0f} MB"]


def on_output(bench: Bench, folder: Path, tests: int, log_megabytes: int) -> list[str]:
    passes = f"seq -f 'ok - test number %.0f' {tests - 1}; echo 1..{tests}\n"
    log = f"head -c {log_megabytes}000000 <(yes 'a line of the log') >&2\n"
    build(repo := folder / f"output-{tests}-{log_megabytes}", 0, 1, log + passes)
    rounds = []
    for _ in range(bench.rounds):
        with tempfile.TemporaryDirectory() as cache:
            rounds.append(calibrate(bench, repo, cache, "t0"))
    seconds, megabytes = (median(column) for column in zip(*rounds, strict=True))
    return [f"{tests:,}", f"{log_megabytes:,} MB", f"{seconds:.2f} s", f"{megabytes:.0f} MB"]


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [on_tree(bench, Path(folder), files) for files in GOALS]
        print_table(["Files in the tree", "First task", "Each later trial", "Goal", "Peak memory"], rows)
        print()
        sizes = [(10_000, 0), (100_000, 0), (10, 100), (10, 1000)]
        rows = [on_output(bench, Path(folder), *size) for size in sizes]
        print_table(["Tests in each report", "Each log", "Two trials", "Peak memory"], rows)
