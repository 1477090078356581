# Each is a one-line script in lib/, with its cases as "arguments = output". The half fix mends only the issue's example.
- name: largest
  issue: "`lib/largest.sh 9 10` prints 9."
  buggy: '[[ $1 > $2 ]] && echo "$1" || echo "$2"'
  half: '(($1 * $1 > $2 * $2)) && echo "$1" || echo "$2"'
  fixed: '(($1 > $2)) && echo "$1" || echo "$2"'
  cases: [9 10 = 10, -7 2 = 2]
- name: leap-year
  issue: "`lib/leap-year.sh 1900` says that 1900 was a leap year."
  buggy: echo $(($1 % 4 == 0))
  half: echo $(($1 % 4 == 0 && $1 % 100 != 0))
  fixed: echo $(($1 % 4 == 0 && $1 % 100 != 0 || $1 % 400 == 0))
  cases: [1900 = 0, 2000 = 1]
- name: extension
  issue: "`lib/extension.sh a.tar.gz` prints tar.gz, and not gz."
  buggy: echo "${1#*.}"
  half: echo "${1#*.*.}"
  fixed: echo "${1##*.}"
  cases: [a.tar.gz = gz, notes.txt = txt]
- name: page-count
  issue: "`lib/page-count.sh 11 10` leaves no page for the eleventh item."
  buggy: echo $(($1 / $2))
  half: echo $(($1 / $2 + 1))
  fixed: echo $((($1 + $2 - 1) / $2))
  cases: [11 10 = 2, 20 10 = 2]
- name: slug
  issue: "`lib/slug.sh a_b_c` leaves an underscore."
  buggy: echo "${1/_/-}"
  half: set -- "${1/_/-}"; echo "${1/_/-}"
  fixed: echo "${1//_/-}"
  cases: [a_b_c = a-b-c, a_b_c_d = a-b-c-d]
- name: next-number
  issue: "`lib/next-number.sh 08` stops with an error."
  buggy: echo $(($1 + 1))
  half: echo $((${1#0} + 1))
  fixed: echo $((10#$1 + 1))
  cases: [08 = 9, 0010 = 11]
- name: clock
  issue: "`lib/clock.sh 12` prints 0, where a clock shows 12."
  buggy: echo $(($1 % 12))
  half: 'echo $(($1 > 12 ? $1 - 12 : $1))'
  fixed: echo $((($1 + 11) % 12 + 1))
  cases: [12 = 12, 0 = 12]
- name: wrap-around
  issue: "`lib/wrap-around.sh -1 5` prints an index below zero."
  buggy: echo $(($1 % $2))
  half: echo $((($1 + $2) % $2))
  fixed: echo $((($1 % $2 + $2) % $2))
  cases: [-1 5 = 4, -7 5 = 3]
- name: parent
  issue: "`lib/parent.sh a/b/c` prints a, and not a/b."
  buggy: echo "${1%%/*}"
  half: echo "${1%/?}"
  fixed: echo "${1%/*}"
  cases: [a/b/c = a/b, src/main.rs = src]
- name: rounding
  issue: "`lib/rounding.sh 17` rounds down to 10."
  buggy: echo $(($1 / 10 * 10))
  half: echo $(($1 / 10 * 10 + 10))
  fixed: echo $((($1 + 5) / 10 * 10))
  cases: [17 = 20, 12 = 10]
- name: percent
  issue: "`lib/percent.sh 1 0` divides by zero."
  buggy: echo $((100 * $1 / $2))
  half: '(($2)) && echo $((100 * $1 / $2)) || echo undefined'
  fixed: '(($2)) && echo $((100 * $1 / $2)) || echo n/a'
  cases: [1 4 = 25, 1 0 = n/a]
  unfair: true # the issue does not say what to print
