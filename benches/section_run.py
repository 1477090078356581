"""What orbi adds to a run"""

import json
import tempfile
from pathlib import Path
from statistics import median

from histories import write
from timing import Bench, commit_all, print_table, require, timed

FILES = 2000
REPEATS = 10

# The agents, the check and the guard's commands take no time, so that all of it is orbi's own. Each run leaves another
# tree, so that no trial comes from the cache.
AGENT = """\
case $ORBI_ROLE in
tester) mkdir "$ORBI_OUT/guard"; cp template/* "$ORBI_OUT/guard" ;;
implement) echo 1 > answer; mktemp -u > note ;;
review) echo '{"verdict": "pass", "findings": []}' > "$ORBI_OUT/review.json" ;;
esac
"""
CONFIG = {
    "calibration": {"repeat": 1, "probes": "off"},
    "grader": {"hidden": ["tests/**"], "checks": [{"run": "bash tests/run"}]},
    "agent": {"agent": "command", "run": AGENT},
}
GUARD = {
    "generate": 'cat "$ORBI_GUARD/inputs.jsonl"',
    "observe": 'sed "s/.*/$(cat answer)/"',
    "oracles": dict.fromkeys(["a", "b"], """sed 's/.*/{"expect": 1}/'"""),
    "must_fix": ["c0"],
}
SESSIONS = {"plain": 1, "reviewed": 2, "guarded": 4}


def build(repo: Path) -> None:
    timed("git", "init", "--quiet", repo)
    files = {f"src/{n // 50}/{n}.txt": f"{n}\n" * 200 for n in range(FILES)}
    files |= {"answer": "0\n", "tests/run": "grep -q 1 answer\n", "template/guard.yml": json.dumps(GUARD)}
    files["template/inputs.jsonl"] = "".join(json.dumps({"class": f"c{n % 5}", "input": n}) + "\n" for n in range(200))
    files[".orbi/config.yml"] = json.dumps(CONFIG)
    files[".orbi/tasks/answer.yml"] = "{issue: Answer 1., base: before, good: after}"
    write(repo, files)
    commit_all(repo, "before")
    (repo / "answer").write_text("1\n")
    commit_all(repo, "after")


def seconds_a_run(bench: Bench, repo: Path, cache: Path, harness: str) -> float:
    with tempfile.TemporaryDirectory() as results:
        options = ["--harness", harness, "-k", str(REPEATS), "-j", "1", "--unsealed", "--format", "json"]
        seconds, stdout = timed(bench.orbi, "-C", repo, "run", *options, "--cache-dir", cache, "--results", results)
    found = [(run["outcome"], run["stop"], len(run["transcripts"])) for run in json.loads(stdout)["runs"]]
    require(f"the runs of {harness}", found, [("pass", "done", SESSIONS[harness])] * REPEATS)
    return seconds / REPEATS


def run(bench: Bench) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        repo, cache = Path(folder, "repo"), Path(folder, "cache")
        build(repo)
        timed(bench.orbi, "-C", repo, "calibrate", "--cache-dir", cache)
        for harness, sessions in SESSIONS.items():
            seconds = median(seconds_a_run(bench, repo, cache, harness) for _ in range(bench.rounds))
            rows.append([harness, str(sessions), f"{FILES:,}", f"{seconds:.2f} s", "1 s"])
    print_table(["Harness", "Sessions", "Files", "A run, with its scoring", "Goal"], rows)
