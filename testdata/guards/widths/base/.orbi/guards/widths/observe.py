import json
import sys

from table import width

for line in sys.stdin:
    print(width(json.loads(line)))
