import json
import sys
from fnmatch import fnmatchcase

for case in map(json.loads, sys.stdin):
    print(json.dumps({} if "literal_brackets" in case else {"expect": fnmatchcase(case["name"], case["pattern"])}))
