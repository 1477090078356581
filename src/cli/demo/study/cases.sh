#!/usr/bin/env bash
# Usage: cases.sh NAME. Prints TAP for each case of one script.
declare -i number=0
while IFS= read -r case; do
  number+=1
  read -ra arguments <<<"${case% = *}"
  [[ $(bash "lib/$1.sh" "${arguments[@]}") == "${case#* = }" ]] || printf 'not '
  echo "ok $number - $1 $case"
done <"tests/$1"
echo "1..$number"
