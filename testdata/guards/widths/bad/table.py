from unicodedata import east_asian_width


def width(text):
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def pad(text, columns):
    return text + " " * (columns - width(text))
