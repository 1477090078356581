# Refused on purpose: the tests that are new in 1.0.19 already pass on 1.0.18.
issue: |
  Comparators with too many parts are not reported clearly.
base: v1.0.18
good: v1.0.19
