"""Has `talker.py` talk to a model server on loopback, directly or through `orbi run`, and notes what arrives."""

import json
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import talker
from timing import Bench, require, timed

EVENTS = 200
INPUT_TOKENS = 1000


@dataclass(frozen=True)
class Arrival:
    seconds: float
    body: bytes


@cache
def answer(path: str) -> bytes:
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": EVENTS}
    piece: object
    closing: list[object]
    if path == "/messages":
        piece = {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": " word"}}
        closing = [{"type": "message_delta", "usage": usage}, {"type": "message_stop"}]
    elif path == "/responses":
        piece = {"type": "response.output_text.delta", "output_index": 0, "content_index": 0, "delta": " word"}
        closing = [{"type": "response.completed", "response": {"usage": usage}}]
    else:
        piece = {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": {"content": " word"}}]}
        counts = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": EVENTS}
        closing = [{"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": counts}]
    return "".join(f"data: {json.dumps(event)}\n\n" for event in [piece] * EVENTS + closing).encode()


@contextmanager
def model_server(arrivals: list[Arrival]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["content-length"]))
            arrivals.append(Arrival(time.perf_counter(), body))
            self.send_response_only(200)
            self.send_header("content-type", "text/event-stream")
            self.send_header("content-length", str(len(answer(self.path))))
            self.end_headers()
            self.wfile.write(answer(self.path))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def directly(protocol: str, turns: int, history: int) -> list[Arrival]:
    arrivals: list[Arrival] = []
    with model_server(arrivals) as url:
        timed(sys.executable, talker.__file__, url, protocol, str(turns), str(history))
    return arrivals


def through_orbi(bench: Bench, protocol: str, turns: int, history: int, collapse: int | None = None) -> list[Arrival]:
    arrivals: list[Arrival] = []
    with model_server(arrivals) as url, tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        commit_a_fix(project)
        script = f'python3 talker.py "$ORBI_MODEL_URL" {protocol} {turns} {history} && touch fixed'
        files = {
            "config.yml": {
                "version": 1,
                "grader": {"checks": [{"run": "test -e fixed"}]},
                "providers": {"local": {"url": url, "protocols": [protocol]}},
                "agent": {"agent": "command", "model": "local/m", "run": script},
            },
            "tasks/talk.yml": {"issue": "Talk.", "base": "base", "good": "good"},
            "harnesses/talker.yml": {"parent": "plain", "collapse_observations": collapse},
        }
        for name, content in files.items():
            (project / ".orbi" / name).parent.mkdir(parents=True, exist_ok=True)
            (project / ".orbi" / name).write_text(json.dumps(content))
        options = ["--harness", "talker", "--unsealed", "--format", "json", "--cache-dir", f"{scratch}/cache"]
        [record] = json.loads(timed(bench.orbi, "-C", project, "run", *options)[1])["runs"]
    found = (record["outcome"], record["tokens"]["input"], record["tokens"]["output"])
    require("the run's outcome and tokens", found, ("pass", turns * INPUT_TOKENS, turns * EVENTS))
    return arrivals


def commit_a_fix(project: Path) -> None:
    timed("git", "init", "--quiet", project)
    git = ["git", "-C", str(project), "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    for tag, name in [("base", "talker.py"), ("good", "fixed")]:
        shutil.copy(talker.__file__, project / name)
        for step in [["add", name], ["commit", "--no-gpg-sign", "--message", tag], ["tag", "--no-sign", tag]]:
            timed(*git, *step)
