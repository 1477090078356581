"""Marks and emoji modifiers join the character before them (UAX 29), which decides the width (UAX 11)."""

import json
import sys
import unicodedata


def columns(character):
    if unicodedata.category(character) in ("Mn", "Me") or unicodedata.name(character).startswith("EMOJI MODIFIER"):
        return 0
    return {"W": 2, "F": 2}.get(unicodedata.east_asian_width(character), 1)


for line in sys.stdin:
    print(json.dumps({"expect": sum(map(columns, json.loads(line)))}))
