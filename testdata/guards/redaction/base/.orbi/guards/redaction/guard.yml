generate: python3 "$ORBI_GUARD/inputs.py"
observe: python3 "$ORBI_GUARD/observe.py"
oracles:
  construction: python3 "$ORBI_GUARD/by_construction.py"
  regex: python3 "$ORBI_GUARD/by_regex.py"
must_fix: [expanded-escapes]
paths: [redactor.py]
