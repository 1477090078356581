"""Making up git histories, quickly."""

import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from timing import timed

# A message, and the files that the commit writes.
Commit = tuple[str, Mapping[str, str]]


def extend(repo: Path, branch: str, parent: str | None, commits: Iterable[Commit]) -> list[str]:
    """Makes `branch` of these commits, and `repo` if need be. Gives the ids of the new commits, oldest first."""

    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    stream = []
    for second, (message, files) in enumerate(commits):
        stream.append(
            f"commit refs/heads/{branch}\ncommitter bench <bench@example.com> {1_700_000_000 + second} +0000\n"
        )
        stream.append(data(message) + (f"from {parent}\n" if parent and second == 0 else ""))
        stream += [f"M 644 inline {path}\n{data(text)}" for path, text in files.items()]
    if not repo.exists():
        timed("git", "init", "--quiet", "--initial-branch=main", repo)
    subprocess.run(["git", "-C", repo, "fast-import", "--quiet"], input="".join(stream), encoding="utf-8", check=True)
    return timed("git", "-C", repo, "rev-list", "--reverse", f"{parent}..{branch}" if parent else branch)[1].split()


def write(repo: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (repo / path).parent.mkdir(parents=True, exist_ok=True)
        (repo / path).write_text(text)
