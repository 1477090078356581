from table import pad

assert pad("日本", 6) == "日本  "
