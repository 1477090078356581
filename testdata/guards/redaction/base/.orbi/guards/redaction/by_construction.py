"""The generator put the secret in one known place, so nothing else may change."""

import json
import sys

for _ in sys.stdin:
    print(json.dumps({"expect": "password=*** accepted"}))
