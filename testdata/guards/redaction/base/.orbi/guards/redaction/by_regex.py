import json
import re
import sys

for case in map(json.loads, sys.stdin):
    pattern = r"(?:\\n|\n)".join(map(re.escape, case["secret"].split("\\n")))
    print(json.dumps({"expect": re.sub(pattern, "***", f"password={case['shown']} accepted")}))
