#!/bin/bash
set -euo pipefail
git -C "${TESTBED:-/testbed}" apply --whitespace=nowarn <"$(dirname "$0")/fix.patch"
