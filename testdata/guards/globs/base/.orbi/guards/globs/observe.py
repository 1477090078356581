import json
import sys

from matcher import matches

for case in map(json.loads, sys.stdin):
    print(json.dumps(matches(**case)))
