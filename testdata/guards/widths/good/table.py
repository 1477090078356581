from unicodedata import combining, east_asian_width


def width(text):
    spacing = [it for it in text if not combining(it) and not "\U0001f3fb" <= it <= "\U0001f3ff"]
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in spacing)


def pad(text, columns):
    return text + " " * (columns - width(text))
