import json
import sys

from wcwidth import wcswidth

for line in sys.stdin:
    print(json.dumps({"expect": wcswidth(json.loads(line))}))
