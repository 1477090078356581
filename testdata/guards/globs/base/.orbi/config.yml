version: 1
env: {PYTHONPATH: .}
grader:
  checks: [{run: python3 -m unittest}]
