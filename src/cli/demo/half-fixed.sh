#!/usr/bin/env bash
# Succeeds when the first version is newer than the second.
IFS=. read -ra left <<<"$1"
IFS=. read -ra right <<<"$2"
if ((left[0] == right[0] && left[1] != right[1])); then
  exit $((left[1] < right[1]))
fi
[[ $1 > $2 ]]
