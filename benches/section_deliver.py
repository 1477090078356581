"""Delivering an issue

Agents and checks are instant. GitHub is the tests' fake on loopback, with a real git remote, and its time counts. On
github.com each request and each git contact also costs a round trip. Every job starts with an empty cache.

Small: 4 files, and 1 delivery that waits. Large: 2,000 files, 300 comments by 100 people, and 5 deliveries that wait.
"""

import json
from statistics import median
from typing import Any

from timing import ROOT, Bench, note, print_table, require, timed

MARK = "MEASURED "


def jobs(bench: Bench, size: str) -> list[dict[str, Any]]:
    cargo = ["cargo", "test", "--locked", f"--manifest-path={ROOT}/Cargo.toml", "--test=cli", "--"]
    test = [f"deliver::benchmark::{size}", "--exact", "--ignored", "--nocapture"]
    _, output = timed("env", f"ORBI_BENCH_BINARY={bench.orbi}", *cargo, *test)
    found = [json.loads(line.removeprefix(MARK)) for line in output.splitlines() if line.startswith(MARK)]
    require("the number of jobs", len(found), 5)
    return found


def run(bench: Bench) -> None:
    note("building the tests, if they are not built")
    rows = []
    for size in ("small", "large"):
        for rounds in zip(*(jobs(bench, size) for _ in range(bench.rounds)), strict=True):
            seconds, requests, git = (median(job[key] for job in rounds) for key in ("seconds", "requests", "git"))
            rows.append([rounds[0]["job"], size, f"{seconds:.2f} s", f"{requests:.0f}", f"{git:.0f}"])
    print_table(["Job", "Input", "Time", "API requests", "git contacts"], rows)
