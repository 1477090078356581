"""Forty tasks that share a setup"""

import json
import tempfile
from pathlib import Path
from statistics import median

from histories import extend, write
from section_corpus import Expected, by_hand, calibrate
from timing import RECIPES, ROOT, Bench, note, print_table, require, timed

TASKS = 40
INSPECT = "inspect-ai==0.3.299"
SIDES = ["v1.2.3", "v1.2.4"]


def build(repo: Path, dotenv: Path) -> Expected:
    """Copies of the task `empty-values`. Each has a file of its own, so that no two trials are the same."""
    timed("git", "clone", "--quiet", dotenv, repo)
    failing = json.loads((RECIPES / "expected.json").read_text())["dotenv"]["empty-values"]["failing"]
    for task in repo.glob(".orbi/tasks/*"):
        task.unlink()
    expected: Expected = {}
    for n in range(TASKS):
        own = [("", {"src/dotenv/number.py": f"NUMBER = {n}\n"})]
        base, good = (extend(repo, f"{side}-{n}", f"{side}^0", own)[0] for side in SIDES)
        write(repo, {f".orbi/tasks/t{n}.yml": f'issue: Mend it.\nbase: "{base}"\ngood: "{good}"\n'})
        expected[f"t{n}"] = {"problems": [], "failing": {base: failing[SIDES[0]], good: 0}}
    return expected


def with_inspect(bench: Bench, repo: Path, folder: Path) -> float:
    program = folder / "venv/bin/inspect"
    if not program.exists():
        timed("uv", "venv", "--quiet", folder / "venv")
        timed("uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", folder / "venv", INSPECT)
    with tempfile.TemporaryDirectory() as logs:
        options = ["--max-samples", str(bench.jobs), "--display", "none", "--log-format", "json", "--log-dir", logs]
        command = ["eval", "inspect_task.py", "-T", f"repo={repo}", *options]
        seconds, _ = timed("bash", "-c", 'cd "$0" && exec "$@"', ROOT / "benches", program, *command)
        samples = json.loads(next(Path(logs).glob("*.json")).read_text())["samples"]
    require("Inspect's scores", [sample["scores"]["is_as_declared"]["value"] for sample in samples], [1] * 2 * TASKS)
    return seconds


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        expected = build(repo := Path(folder, "repo"), bench.case("dotenv"))
        rounds = []
        for number in range(1, bench.rounds + 1):
            note(f"forty tasks: round {number} of {bench.rounds}")
            # orbi goes first, and so pays for filling the package caches.
            cold = calibrate(bench, repo, expected, f"{folder}/cache-{number}")
            rounds.append((cold, by_hand(bench, repo, expected), with_inspect(bench, repo, Path(folder))))
    cold, hand, inspect = (median(column) for column in zip(*rounds, strict=True))
    rows = [
        ["orbi, cold", f"{cold:.1f} s", "", ""],
        ["By hand", f"{hand:.1f} s", f"{hand / cold:.1f}x", "4x"],
        [f"{INSPECT}, local sandbox", f"{inspect:.1f} s", f"{inspect / cold:.1f}x", ""],
    ]
    print_table([f"{2 * TASKS} trials", "Time", "orbi is faster by", "Goal"], rows)
