issue: Version 1.10.0 is not seen as newer than 1.9.0.
base: buggy
good: fixed
bad:
  - {rev: half-fixed, why: it compares only the middle part as a number.}
grader:
  from: half-fixed # these tests try only the example in the issue
