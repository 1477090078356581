# This release counts four columns for 👍🏽, as the bad fix does.
setup: uv pip install --quiet --python python3 --target "$ORBI_GUARD/lib" wcwidth==0.2.6
generate: python3 "$ORBI_GUARD/inputs.py"
observe: python3 "$ORBI_GUARD/observe.py"
oracles:
  unicode-data: python3 "$ORBI_GUARD/by_unicode_data.py"
  wcwidth: PYTHONPATH="$ORBI_GUARD/lib" python3 "$ORBI_GUARD/by_wcwidth.py"
must_fix: [cjk]
paths: [table.py]
