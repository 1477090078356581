"""`check` with many unchanged tasks"""

import json
import shutil
import tempfile
from pathlib import Path
from statistics import median

from histories import extend
from timing import Bench, measured, note, print_table, require, timed

GOALS = {100: "100 ms", 1000: "1 s, 150 MB"}
RUNS = 5

CONFIG = """\
version: 1
setup: {run: touch installed, inputs: []}
grader:
  hidden: ["tests/**"]
  checks: [{run: sh tests/run.sh, report: tap}]
"""
RUNNER = """\
. src/level.sh
echo 1..20
for test in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19; do echo "ok $test - old $test"; done
if [ "$level" = {level} ]; then echo "ok 20 - level {level}"; else echo "not ok 20 - level {level}"; exit 1; fi
"""
OTHER_FILES = {f"src/part{number // 20}/file{number}.sh": f"echo {number}\n" for number in range(200)}


def commit(repo: Path, branch: str, parent: str | None, changes: list[dict[str, str]]) -> list[str]:
    return extend(repo, branch, parent, [("", files) for files in changes])


def build(repo: Path, tasks: int) -> None:
    """Each task has two commits of its own. The branches `outside` and `inside` are changes to `main`."""
    levels = [{"src/level.sh": f"level={n}\n", "tests/run.sh": RUNNER.format(level=n)} for n in range(tasks + 1)]
    ids = commit(repo, "main", None, [OTHER_FILES, *levels])[1:]
    files = {f".orbi/tasks/t{n}.yml": f"issue: Raise it.\nbase: {ids[n]}\ngood: {ids[n + 1]}\n" for n in range(tasks)}
    main = commit(repo, "main", ids[-1], [{".orbi/config.yml": CONFIG, **files}])[-1]
    commit(repo, "outside", main, [{"README.md": "Words.\n"}])
    commit(repo, "inside", main, [{".orbi/config.yml": CONFIG + "# A comment.\n"}])


def check(bench: Bench, repo: Path, cache: Path, tasks: int, warm: bool = True) -> tuple[float, float]:
    """Gives the seconds and the peak megabytes."""
    options = ["--base", "main", "--format", "json", "-j", str(bench.jobs), "--cache-dir", str(cache)]
    run = measured(bench.orbi, "-C", repo, "check", *options)
    found = json.loads(run.stdout)["tasks"]
    require("the number of calibrated tasks", sum(task["calibrated"] for task in found), tasks)
    if warm:
        require("that every trial is cached", all(row["cached"] for task in found for row in task["revisions"]), True)
    return run.seconds, run.megabytes


def on_fresh_runner(bench: Bench, repo: Path, cache: Path, tasks: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(cache / "trials", Path(folder, "trials"))
        measured = check(bench, repo, Path(folder), tasks)
        require("the setups made on a fresh runner", list(Path(folder).glob("setups/*/*")), [])
    return measured


def in_fresh_clone(bench: Bench, repo: Path, cache: Path, tasks: int) -> tuple[float, float]:
    """The checkout of a workflow has one commit, so those of the tasks are fetched."""
    with tempfile.TemporaryDirectory() as folder:
        timed("git", "clone", "--quiet", "--depth=1", "--no-tags", repo.as_uri(), folder)
        return on_fresh_runner(bench, Path(folder), cache, tasks)


def run(bench: Bench) -> None:
    rows = []
    for tasks, goal in GOALS.items():
        with tempfile.TemporaryDirectory() as folder:
            repo, cache = Path(folder, "repo"), Path(folder, "cache")
            build(repo, tasks)
            note(f"{tasks} tasks: filling the cache")
            timed("git", "-C", repo, "checkout", "--quiet", "--force", "main")
            check(bench, repo, cache, tasks, warm=False)
            for branch, change, kept, measure in [
                ("outside", "Outside `.orbi/`", "All", check),
                ("inside", "In `.orbi/`", "All", check),
                ("outside", "Outside `.orbi/`", "Only `trials/`; no setup ran", on_fresh_runner),
                ("outside", "Outside `.orbi/`", "The same, in a clone of depth 1", in_fresh_clone),
            ]:
                timed("git", "-C", repo, "checkout", "--quiet", branch)
                seconds, megabytes = zip(*(measure(bench, repo, cache, tasks) for _ in range(RUNS)), strict=True)
                figures = [f"{median(seconds) * 1000:.0f} ms", f"{max(megabytes):.0f} MB"]
                rows.append([f"{tasks:,}", change, kept, *figures, goal])
    print_table(["Tasks", "Change", "Cache", "Time", "Peak memory", "Goal"], rows)
