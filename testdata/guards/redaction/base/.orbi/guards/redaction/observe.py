import json
import sys

from redactor import redact

for case in map(json.loads, sys.stdin):
    print(json.dumps(redact(f"password={case['shown']} accepted", case["secret"])))
