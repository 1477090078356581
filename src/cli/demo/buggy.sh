#!/usr/bin/env bash
# Succeeds when the first version is newer than the second.
[[ $1 > $2 ]]
