"""A real project's tasks, beside the time of their setups and checks"""

import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import yaml
from timing import Bench, note, print_table, require, timed


@dataclass(frozen=True)
class Trial:
    revision: str
    good: str
    settings: dict[str, Any]

    def git(self, folder: Path, *args: str) -> str:
        return timed("git", "-C", folder, *args)[1]

    def setup_key(self, repo: Path) -> str:
        setup = self.settings.get("setup") or {}
        inputs = [f":(glob){glob}" for glob in setup.get("inputs", ["**"])]
        empty = self.git(repo, "hash-object", "-t", "tree", os.devnull).strip()
        return json.dumps([setup, self.git(repo, "diff-tree", "-r", empty, self.revision, "--", *inputs)])

    def lay_out(self, work: Path) -> None:
        hidden = [f":(glob){glob}" for glob in self.settings["grader"]["hidden"]]
        self.git(work, "checkout", "--quiet", "--force", self.revision)
        patch = self.git(work, "diff", "--binary", self.revision, self.good, "--", *hidden)
        subprocess.run(["git", "-C", work, "apply", "--index", "--allow-empty"], input=patch, text=True, check=True)

    def shell(self, work: Path, script: str) -> tuple[float, bool]:
        path = [str(work / folder) for folder in self.settings.get("path", [])] + [os.environ["PATH"]]
        own = {"PATH": os.pathsep.join(path), "ORBI_REPORT": str(work.with_suffix(".xml")), "CI": "true"}
        environment = os.environ | self.settings.get("env", {}) | own | {"GOFLAGS": "-count=1"}
        started = time.perf_counter()
        done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=work, env=environment, capture_output=True)
        return time.perf_counter() - started, done.returncode == 0


def trials_of(repo: Path) -> list[Trial]:
    config, trials = yaml.safe_load((repo / ".orbi/config.yml").read_text()), []
    for file in sorted(repo.glob(".orbi/tasks/*.yml")):
        task = yaml.safe_load(file.read_text())
        settings = config | task | {key: config.get(key, {}) | task.get(key, {}) for key in ("setup", "grader", "env")}
        trials += [Trial(task[side], task["good"], settings) for side in ("good", "base")]
    return trials


def floor_of(bench: Bench, repo: Path, trials: list[Trial]) -> tuple[float, float]:
    """The seconds of one setup and of every check, with as many running at once as orbi has. Checkouts are free."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(bench.jobs) as pool:
        idle: SimpleQueue[Path] = SimpleQueue()

        def set_up(number: int) -> float:
            timed("git", "clone", "--quiet", "--shared", repo, work := Path(folder, str(number)))
            trials[0].lay_out(work)
            seconds, passed = trials[0].shell(work, trials[0].settings["setup"].get("run", "true"))
            require("that the setup passed", passed, True)
            idle.put(work)
            return seconds

        def check(trial: Trial) -> float:
            trial.lay_out(work := idle.get())
            runs = [trial.shell(work, check["run"]) for check in trial.settings["grader"]["checks"]]
            # An exit code cannot show that only ignored tests failed.
            if not trial.settings["grader"].get("ignore"):
                require(f"the outcome of {trial.revision}", all(ok for _, ok in runs), trial.revision == trial.good)
            idle.put(work)
            return sum(seconds for seconds, _ in runs)

        return min(pool.map(set_up, range(bench.jobs))), sum(pool.map(check, trials))


def run(bench: Bench) -> None:
    if (repo := bench.project) is None:
        print("Not run. Pass `--project` a clone in which `orbi init` and `orbi mine` have run.")
        return
    trials, groups = trials_of(repo), dict[str, list[Trial]]()
    for trial in trials:
        groups.setdefault(trial.setup_key(repo), []).append(trial)
    note(f"{repo.name}: {len(trials)} trials on {len(groups)} setups")
    # orbi goes first, since the floor's runs fill the user's build caches.
    with tempfile.TemporaryDirectory() as cache:
        same_work = ["--repeat", "1", "--probes", "off", "-j", str(bench.jobs)]
        cold, _ = timed(bench.orbi, "-C", repo, "calibrate", *same_work, "--cache-dir", cache)
    setups, checks = map(sum, zip(*(floor_of(bench, repo, group) for group in groups.values()), strict=True))
    floor = (setups + checks) / bench.jobs
    spent = [f"{len(groups)}, {setups:.1f} s", f"{len(trials)}, {checks:.1f} s"]
    row = [str(len(trials) // 2), *spent, f"{floor:.1f} s", f"{cold:.1f} s", f"{cold / floor - 1:+.0%}", "+15%"]
    print_table(["Tasks", "Setups", "Checks", "Floor", "orbi, cold", "Over the floor", "Goal"], [row])
