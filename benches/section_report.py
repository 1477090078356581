"""A study of 10,000 runs

The records are made up: 500 tasks, 4 harnesses and 5 repeats, each with a patch of 40 lines. The remote is a folder.
"""

import itertools
import json
import random
import tempfile
from pathlib import Path
from statistics import median

from timing import ROOT, Bench, note, print_table, require, timed

TASKS, HARNESSES, REPEATS = 500, 4, 5


def write_records(folder: Path) -> int:
    """Gives how many of them pass."""
    sample = json.loads(min((ROOT / "testdata/records").glob("*.json")).read_text())
    dice, passes = random.Random(0), 0
    for task, harness, repeat in itertools.product(range(TASKS), range(HARNESSES), range(1, REPEATS + 1)):
        name, passed = f"task-{task}.h{harness}.{repeat}", dice.random() < 0.4 + 0.1 * harness
        passes += passed
        record = sample | {"id": name, "task": f"task-{task}", "harness": f"h{harness}", "repeat": repeat}
        record |= {"outcome": "pass", "failed": []} if passed else {"outcome": "fail", "failed": ["test_sum"]}
        record |= {"digests": sample["digests"] | {"harness": f"{harness:064}"}, "transcripts": []}
        record |= {"cost": dice.uniform(0.1, 0.3) * (1 + harness)}
        (folder / f"{name}.files").mkdir(parents=True)
        lines = (f"{' -+ '[line // 5 % 4]}value_{line} = compute({dice.getrandbits(32)})\n" for line in range(40))
        (folder / f"{name}.files/patch.diff").write_text("@@ -1,30 +1,30 @@\n" + "".join(lines))
        (folder / f"{name}.json").write_text(json.dumps(record, indent=2))
    return passes


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        remote, clone, results, page = (Path(scratch, name) for name in ("remote", "clone", "results", "page.html"))
        note("writing the records")
        passes = write_records(results)
        timed("git", "init", "--quiet", "--bare", remote)
        timed("git", "clone", "--quiet", remote.as_uri(), clone)

        def orbi(*args: str | Path, cache: str = "warm") -> float:
            seconds, output = timed(bench.orbi, "-C", clone, *args, "--format=json", f"--cache-dir={scratch}/{cache}")
            if args[0] == "report":
                scores = json.loads(output)["sets"][0]["harnesses"]
                found = [sum(score[key] for score in scores) for key in ("runs", "passes")]
                require("the count of runs and passes", found, [TASKS * HARNESSES * REPEATS, passes])
            if args[0] == "export":
                require("the number of predictions", len(json.loads(output)["exported"]), TASKS)
            return seconds

        def usual(*args: str | Path) -> float:
            return median(orbi(*args) for _ in range(bench.rounds))

        times = {
            "`report`, from a folder": usual("report", "--results", results),
            "`report --html`, from a folder": usual("report", "--results", results, "--html", page),
            "`compare`, from a folder": usual("compare", "h0", "h3", "--results", results),
            "`export predictions`, from a folder": orbi(
                "export", "predictions", f"{scratch}/predictions.jsonl", "--harness", "h0", "--results", results
            ),
            "`publish` of all, once": orbi("publish", "--results", results, cache="publisher"),
            "`report`, from the branch, with its first fetch": orbi("report"),
            "`report`, from the branch": usual("report"),
        }
        rows = [[name, f"{seconds:.2f} s"] for name, seconds in times.items()]
        print_table(["Command", "Time"], rows)
        print(f"\nThe page has {page.stat().st_size / 1e6:.0f} MB.")
