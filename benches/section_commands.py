"""Every command but `deliver`, with a full cache, directly and through the action

The action's figure is that of its four scripts. The runner's own work and the transfer of the cache are not in it.
"""

import shlex
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from statistics import median

from histories import write
from projects import Size, build
from timing import ROOT, Bench, Measured, measured, note, print_table, require, timed

# Each with how often a command is timed on it.
SIZES = {Size(files=200, tasks=5, rows=100): 3, Size(files=100_000, tasks=1_000, rows=20_000): 1}
SCRIPTS = "for script in choose-binary name-cache allow-namespaces run; do $0/.github/scripts/$script; done"

# Each with words that its right result has. `{tasks}` is their number. A command may read what an earlier one left.
COMMANDS = {
    "init": "Tests passed: 1.",
    "add HEAD": "1 of 1 task calibrated",
    "mine --limit 1": "Kept 1,",
    "import ../rows.jsonl 'chosen-*' --probes off": "3 of 3 tasks calibrated",
    "validate": "which has {tasks} tasks",
    "plan --shards 4": '"4/4"',
    "calibrate t0": "1 of 1 task calibrated",
    "check --base HEAD --probes off": "{tasks} of {tasks} tasks calibrated",
    "score t0 --rev after": "The candidate passed",
    "score t0 --predictions ../predictions.jsonl": "1 of 1",
    "pin t0 untested.js:1": "to the known-bads of t0",
    "shell t0 good -- cat level.js": "module.exports = 1;",
    "guard level --base before --head after --seed 1 --format json": '"fixed": 1,',
    "run t0 --harness a b --unsealed --results ../results": "1 of 2 scored runs passed",
    "report --results ../results": "2 runs",
    "compare a b --results ../results": "-100",
    "publish --results ../results": "Pushed",
    "export predictions ../exported/all.jsonl --harness a --results ../results": "Wrote 1 prediction",
    "export swebench ../exported t0": "Wrote 1 of 1 task",
    "export harbor ../exported t0": "Wrote 1 of 1 task",
    "cache": "holds",
    "doctor": "isolation:",
    "demo": "So orbi refuses",
    "completions bash": "_orbi()",
    "--version": "orbi ",
}
# The first have large input in other sections, `shell` as a trial. The others read no project.
ONLY_SMALL: tuple[str, ...] = ("check", "shell", "guard", "run", "report", "compare", "publish", "export predictions")
ONLY_SMALL += ("doctor", "demo", "completions", "--version")


def through_action(bench: Bench, folder: Path, command: str) -> list[str | Path]:
    name, _, arguments = command.partition(" ")
    runner = {"RUNNER_OS": "Linux", "RUNNER_ARCH": "X64", "RUNNER_TEMP": folder, "GITHUB_ACTIONS": "true"}
    job = {"GITHUB_WORKFLOW": "bench", "GITHUB_JOB": "bench", "GITHUB_RUN_ID": "1", "GITHUB_WORKSPACE": folder / "repo"}
    files = {"GITHUB_OUTPUT": folder / "output", "GITHUB_STEP_SUMMARY": folder / "summary"}
    inputs = {"BINARY": bench.orbi, "VERSION": "", "CACHE": "true", "SCOPE": "", "COMMAND": name, "ARGS": arguments}
    variables = runner | job | files | {f"ACTION_{key}": value for key, value in inputs.items()}
    return [*(f"{key}={value}" for key, value in variables.items()), "bash", "-ec", SCRIPTS, ROOT]


def undo(folder: Path, name: str, declared: Mapping[str, str]) -> None:
    """Takes back what commands wrote, so that the command `name` has its work to do again."""
    for path in ["repo/.orbi", "repo/.github", "exported", *(["results"] if name == "run" else [])]:
        shutil.rmtree(folder / path, ignore_errors=True)
    if name == "publish":
        timed("git", "-C", folder / "remote", "update-ref", "-d", "refs/heads/orbi-results")
    if name != "init":
        write(folder / "repo", declared)


def on_project(bench: Bench, folder: Path, size: Size) -> dict[str, list[str]]:
    """For each command: its time directly and through the action, and its peak memory."""
    note(f"commands: {size}")
    declared, cells = build(folder, size), {}

    def once(command: str, way: list[str | Path]) -> Measured:
        undo(folder, command.split()[0], declared)
        run = measured("env", "-C", folder / "repo", f"ORBI_CACHE_DIR={folder}/cache", *way)
        words = COMMANDS[command].format(tasks=size.tasks)
        require(f"what `{command}` says", words if words in run.stdout else run.stdout, words)
        return run

    for command in COMMANDS:
        if size != min(SIZES, key=lambda size: size.files) and command.startswith(ONLY_SMALL):
            continue
        ways: list[list[str | Path]] = [[bench.orbi, *shlex.split(command)], through_action(bench, folder, command)]
        once(command, ways[0])
        declared[".orbi/config.yml"] = (folder / "repo/.orbi/config.yml").read_text()
        runs = [[once(command, way) for _ in range(SIZES[size])] for way in ways]
        cells[command] = [f"{median(run.seconds for run in same) * 1000:,.0f} ms" for same in runs]
        cells[command].append(f"{runs[0][0].megabytes:.0f} MB")
    return cells


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (on_project(bench, Path(scratch, str(size.files)), size) for size in SIZES)
    rows = [[f"`{command}`", *small[command][:2], *large.get(command, [""] * 3)] for command in COMMANDS]
    print_table(["Command", "Small", "Through the action", "Large", "Through the action", "Peak memory"], rows)
    print("\nSmall has {}. Large has {}.".format(*SIZES))
