"""A made-up Node project of any size, with something for every command to work on."""

import json
from dataclasses import dataclass
from pathlib import Path

from histories import extend
from timing import timed

# The fixes after the last task. `add`, `mine` and `import` take theirs from these.
SPARE = 3
START = {"package.json": json.dumps({"name": "levels", "scripts": {"test": "node --test test/level.test.js"}})}
TEST = 'require("node:test")("level", () => require("node:assert").equal(require("../level.js"), {n}));\n'
AGENT = {"agent": "command", "run": "echo 'module.exports = 1;' > level.js"}
GUARD = {
    "generate": """echo '{"class": "all", "input": 0}'""",
    "observe": "node -p 'require(\"./level.js\")'",
    "oracles": {"one": """echo '{"expect": 1}'"""},
}
DECLARED = {
    "harnesses/a": {"implement": AGENT},
    "harnesses/b": {"implement": AGENT | {"run": "true"}},
    "guards/level/guard": GUARD,
}


@dataclass(frozen=True)
class Size:
    files: int
    tasks: int
    rows: int

    def __str__(self) -> str:
        return f"{self.files:,} files, {self.tasks:,} tasks and a data set of {self.rows:,} rows"


def fix(n: int) -> tuple[str, dict[str, str]]:
    code = dict.fromkeys(["level.js", "untested.js"], f"module.exports = {n};\n")
    return f"Fix level {n}", code | {"test/level.test.js": TEST.format(n=n)}


def build(folder: Path, size: Size) -> dict[str, str]:
    """Makes `repo`, its `remote`, `rows.jsonl` and `predictions.jsonl`. Gives `.orbi/` less `config.yml`."""
    repo = folder / "repo"
    others = {f"lib/area{n // 1000}/part{n // 20}/file{n}.js": f"exports.n = {n};\n" for n in range(size.files)}
    ids = extend(repo, "main", None, [("Start", START | others), *map(fix, range(size.tasks + SPARE + 1))])[1:]
    timed("git", "init", "--quiet", "--bare", folder / "remote")
    for command in (["reset", "--quiet", "--hard"], ["remote", "add", "origin", (folder / "remote").as_uri()]):
        timed("git", "-C", repo, *command)
    for name, commit in {"before": ids[0], "after": ids[1]}.items():
        timed("git", "-C", repo, "branch", name, commit)

    def diff(n: int, path: str) -> str:
        return timed("git", "-C", repo, "diff", ids[n], ids[n + 1], "--", path)[1]

    chosen = [
        {"instance_id": f"chosen-{n}", "repo": "made/up", "base_commit": ids[n], "problem_statement": "Raise it."}
        | {"patch": diff(n, "level.js"), "test_patch": diff(n, "test"), "FAIL_TO_PASS": '["level"]'}
        for n in range(size.tasks, size.tasks + SPARE)
    ]
    # These are about as long as SWE-bench's.
    bulk = {"problem_statement": "It fails.\n" * 200, "PASS_TO_PASS": json.dumps([f"{n:60}" for n in range(100)])}
    with (folder / "rows.jsonl").open("w") as rows:
        for n in range(size.rows):
            print(json.dumps(chosen[n] if n < SPARE else chosen[0] | bulk | {"instance_id": f"other-{n}"}), file=rows)
    patch = diff(0, "level.js")
    lines = (json.dumps({"instance_id": f"t{n}", "model_patch": patch}) + "\n" for n in range(size.rows))
    (folder / "predictions.jsonl").write_text("".join(lines))

    declared = {f"tasks/t{n}": f"issue: Raise it.\nbase: {ids[n]}\ngood: {ids[n + 1]}\n" for n in range(size.tasks)}
    declared |= {name: json.dumps(content) for name, content in DECLARED.items()}
    return {f".orbi/{name}.yml": text for name, text in declared.items()}
