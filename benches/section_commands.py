"""The other commands, with a full cache, directly and through the action

The action's figure is that of its four scripts. The runner's own work and the transfer of the cache are not in it.
"""

import shlex
import tempfile
from pathlib import Path
from statistics import median

from timing import ROOT, Bench, print_table, timed

RUNS = 9
SCRIPTS = "for script in choose-binary name-cache allow-namespaces run; do $0/.github/scripts/$script; done"

# Each with its exit code.
COMMANDS = {
    "--version": 0,
    "validate": 0,
    "doctor": 0,
    "calibrate": 0,
    "check --base HEAD": 0,
    "score backslash --rev writer-only": 1,
    "plan": 0,
    "export swebench ../exported": 0,
    "demo": 0,
}


def through_action(bench: Bench, folder: Path, command: str) -> list[str | Path]:
    name, _, arguments = command.partition(" ")
    runner = {"RUNNER_OS": "Linux", "RUNNER_ARCH": "X64", "RUNNER_TEMP": folder, "GITHUB_ACTIONS": "true"}
    job = {"GITHUB_WORKFLOW": "bench", "GITHUB_JOB": "bench", "GITHUB_RUN_ID": "1", "GITHUB_WORKSPACE": folder / "repo"}
    files = {"GITHUB_OUTPUT": folder / "output", "GITHUB_STEP_SUMMARY": folder / "summary"}
    inputs = {"BINARY": bench.orbi, "VERSION": "", "CACHE": "true", "SCOPE": "", "COMMAND": name, "ARGS": arguments}
    variables = runner | job | files | {f"ACTION_{key}": value for key, value in inputs.items()}
    return [*(f"{key}={value}" for key, value in variables.items()), "bash", "-ec", SCRIPTS, ROOT]


def milliseconds(folder: Path, command: list[str | Path], exits: int) -> str:
    def once() -> float:
        timed("rm", "-rf", folder / "exported")
        return timed("env", "-C", folder / "repo", f"ORBI_CACHE_DIR={folder}/cache", *command, exits=exits)[0]

    once()
    return f"{median(once() for _ in range(RUNS)) * 1000:.0f} ms"


def run(bench: Bench) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        timed("git", "clone", "--quiet", bench.case("dotenv"), (folder := Path(scratch)) / "repo")
        for command, exits in COMMANDS.items():
            ways: list[list[str | Path]] = [[bench.orbi, *shlex.split(command)], through_action(bench, folder, command)]
            rows.append([f"`{command}`", *(milliseconds(folder, way, exits) for way in ways)])
    print_table(["On the corpus's dotenv", "Directly", "Through the action"], rows)
