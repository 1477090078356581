def width(text):
    return len(text)


def pad(text, columns):
    return text + " " * (columns - width(text))
