#!/usr/bin/env bash
# Prints TAP for each pair of versions in tests/cases.
declare -i number=0
while read -r newer older; do
  number+=1
  bash newer.sh "$newer" "$older" || printf 'not '
  echo "ok $number - $newer is newer than $older"
done <tests/cases
echo "1..$number"
