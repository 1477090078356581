# Refused on purpose: its grader has the tests of 1.2.3, which the partial fix in 1.2.5 passes.
issue: |
  Parsing `--__proto__.x 123` adds `x` to every object.
base: v1.2.1
good: v1.2.6
bad: [v1.2.5]
grader:
  from: v1.2.3
