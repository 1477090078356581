"""A guard with 100,000 inputs"""

import json
import tempfile
from pathlib import Path
from statistics import median

from timing import Bench, commit_all, print_table, require, timed

INPUTS = 100_000
CLASSES = 10
RUNS = 5

# Every command only prints a file, so that the time is orbi's own. The oracles spell their values differently.
GUARD = """\
generate: cat "$ORBI_GUARD/inputs.jsonl"
observe: cat outputs.jsonl
oracles:
  escaped: cat "$ORBI_GUARD/escaped.jsonl"
  plain: cat "$ORBI_GUARD/plain.jsonl"
"""


def write(path: Path, values: list[object], ascii_only: bool = True) -> None:
    path.write_text("".join(json.dumps(value, ensure_ascii=ascii_only) + "\n" for value in values), encoding="utf-8")


def commit(repo: Path, tag: str, wrong_every: int) -> None:
    write(repo / "outputs.jsonl", [f"日本 {n}" if n % wrong_every else "wrong" for n in range(INPUTS)])
    commit_all(repo, tag)


def build(repo: Path) -> None:
    guard = repo / ".orbi/guards/large"
    guard.mkdir(parents=True)
    timed("git", "init", "--quiet", repo)
    (guard / "guard.yml").write_text(GUARD)
    write(guard / "inputs.jsonl", [{"class": f"c{n % CLASSES}", "input": f"かな {n}"} for n in range(INPUTS)])
    answers: list[object] = [{"expect": f"日本 {n}"} for n in range(INPUTS)]
    write(guard / "escaped.jsonl", answers)
    write(guard / "plain.jsonl", answers, ascii_only=False)
    commit(repo, "before", wrong_every=4)
    commit(repo, "after", wrong_every=10)


def compare(bench: Bench, repo: Path, cache: Path) -> float:
    options = ["--base", "before", "--head", "after", "--format", "json", "-j", str(bench.jobs)]
    seconds, stdout = timed(bench.orbi, "-C", repo, "guard", "large", *options, "--cache-dir", cache, exits=1)
    classes = json.loads(stdout)["classes"]
    found = [sum(row[field] for row in classes) for field in ("inputs", "fixed", "regressed", "still_wrong")]
    require("the table of the guard", found, [INPUTS, INPUTS // 5, INPUTS // 20, INPUTS // 20])
    return seconds


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        repo = Path(folder, "repo")
        build(repo)
        cold = median(compare(bench, repo, Path(folder, f"cache-{number}")) for number in range(RUNS))
        warm = median(compare(bench, repo, Path(folder, "cache-0")) for _ in range(RUNS))
    print_table(
        ["Inputs", "Oracles", "Empty cache", "Full cache", "Goal"],
        [[f"{INPUTS:,}", "2", f"{cold:.2f} s", f"{warm:.2f} s", "1 s"]],
    )
