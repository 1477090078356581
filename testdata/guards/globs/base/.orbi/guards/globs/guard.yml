generate: python3 "$ORBI_GUARD/inputs.py"
observe: python3 "$ORBI_GUARD/observe.py"
oracles:
  fnmatch: python3 "$ORBI_GUARD/by_fnmatch.py"
  bash: python3 "$ORBI_GUARD/by_bash.py"
must_fix: [negated, unclosed]
paths: [matcher.py]
