"""Code tools on 2,000 source files

The files are copies of the Python, JavaScript and Rust sources of the corpus, so common names are in hundreds of them.
"""

import contextlib
import itertools
import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

from timing import Bench, print_table, require, timed

FILES = 2000
QUERIES = [
    ("search_symbol", "set_key", "Definitions"),
    ("search_symbol", "Version", "Definitions"),
    ("search_symbol", "self", "References"),
    ("read_entity", "PyJWS.decode", "api_jws.py"),
    ("search_code", "__proto__", "index.js"),
]


def lay_out(bench: Bench, tree: Path) -> int:
    cases = [bench.case(name) for name in ("dotenv", "minimist", "pyjwt", "semver")]
    sources = sorted(file for case in cases for file in case.rglob("*") if file.suffix in (".py", ".js", ".rs"))
    for number, source in zip(range(FILES), itertools.cycle(sources)):
        (tree / str(number // 20)).mkdir(parents=True, exist_ok=True)
        shutil.copy(source, tree / str(number // 20) / f"{number}_{source.name}")
    return sum(file.stat().st_size for file in tree.rglob("*.*"))


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        size = lay_out(bench, folder / "tree")
        for name in {name for name, _, _ in QUERIES}:
            os.symlink(bench.orbi, folder / name)
        with contextlib.chdir(folder / "tree"):
            first, _ = timed("env", f"TMPDIR={folder}", folder / "search_symbol", "parse")
            rows = [[f"The first call ({size / 1e6:.0f} MB of source)", f"{first * 1000:.0f} ms"]]
            for name, argument, expected in QUERIES:
                runs = [timed("env", f"TMPDIR={folder}", folder / name, argument) for _ in range(5)]
                require(f"the answer of {name}", expected in runs[0][1], True)
                rows.append([f"`{name} {argument}`", f"{median(seconds for seconds, _ in runs) * 1000:.0f} ms"])
    print_table(["Call", "Time"], rows)
