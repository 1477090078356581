import re

TOKEN = re.compile(r"\[(?:!.|[^!])[^]]*\]|.")


def translate(token, literal_brackets):
    if len(token) == 1 or literal_brackets:
        return {"*": ".*", "?": "."}.get(token, re.escape(token))
    if token[1] == "!":
        return f"[^{re.escape(token[2:-1])}]"
    return f"[{re.escape(token[1:-1])}]"


def matches(pattern, name, literal_brackets=False):
    parts = [translate(token, literal_brackets) for token in TOKEN.findall(pattern)]
    return re.fullmatch("".join(parts), name) is not None
