import json
import subprocess
import sys

for case in map(json.loads, sys.stdin):
    if "literal_brackets" in case:
        print("{}", flush=True)
    else:
        status = subprocess.run(["bash", "-c", "[[ $1 == $2 ]]", "-", case["name"], case["pattern"]]).returncode
        print(json.dumps({"expect": status == 0}), flush=True)
