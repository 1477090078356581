#!/usr/bin/env bash
# Succeeds when the first version is newer than the second.
IFS=. read -ra left <<<"$1"
IFS=. read -ra right <<<"$2"
for part in 0 1 2; do
  if ((left[part] != right[part])); then
    exit $((left[part] < right[part]))
  fi
done
exit 1
