#!/bin/bash
# Grades the agent's patch. When orbi cannot decide there is no reward, which Harbor reports as an error.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
logs=${LOGS:-/logs}

rm -f "$logs/verifier/reward.txt" "$logs/verifier/reward.json"
status=0
"$here/orbi" -C "${TESTBED:-/testbed}" export grade "$here/grader.json" --patch "$logs/artifacts/candidate.patch" || status=$?
case $status in
  0) echo 1 >"$logs/verifier/reward.txt" ;;
  1) echo 0 >"$logs/verifier/reward.txt" ;;
  *) exit "$status" ;;
esac
