"""A scripted agent. Usage: talker.py URL PROTOCOL TURNS HISTORY

It starts with HISTORY tool results, makes TURNS streamed calls, and gains one more result with each.
"""

import http.client
import json
import sys
from urllib.parse import urlsplit

PATHS = {"messages": "/messages", "chat": "/chat/completions", "responses": "/responses"}
PROMPT = "Fix the issue in the repository, and keep to the rules of the project.\n" * 120


def turn(protocol: str, number: int) -> list[object]:
    """A call of a tool, and its result of 1 to 7 kB."""
    key, arguments = f"call_{number}", {"command": f"cat src/file_{number}.py"}
    function = {"name": "bash", "arguments": json.dumps(arguments)}
    result = "".join(f'    value_{line} = compute("{number}", {line})\n' for line in range(30 + number * 37 % 170))
    if protocol == "messages":
        return [
            {"role": "assistant", "content": [{"type": "tool_use", "id": key, "name": "bash", "input": arguments}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": key, "content": result}]},
        ]
    if protocol == "chat":
        return [
            {"role": "assistant", "tool_calls": [{"id": key, "type": "function", "function": function}]},
            {"role": "tool", "tool_call_id": key, "content": result},
        ]
    return [
        {"type": "function_call", "call_id": key, **function},
        {"type": "function_call_output", "call_id": key, "output": result},
    ]


def talk(url: str, protocol: str, turns: int, history: int) -> None:
    items: list[object] = [{"role": "user", "content": PROMPT}]
    items += [item for number in range(history) for item in turn(protocol, number)]
    request = {"model": "m", "stream": True, "input" if protocol == "responses" else "messages": items}
    place = urlsplit(url)
    connection = http.client.HTTPConnection(place.netloc)
    for number in range(history, history + turns):
        connection.request("POST", place.path + PATHS[protocol], json.dumps(request).encode())
        response = connection.getresponse()
        answer = response.read()
        if response.status != 200:
            sys.exit(answer.decode())
        items += turn(protocol, number)


if __name__ == "__main__":
    talk(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
