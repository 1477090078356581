import json
import os
import random
import unicodedata

random.seed(os.environ["ORBI_SEED"])


def emit(name, pieces, count=60):
    longer = ["".join(random.choices(pieces, k=random.randint(2, 6))) for _ in range(count)]
    for text in pieces[:3] + longer:
        print(json.dumps({"class": name, "input": text}))


def decomposed(text):
    return [unicodedata.normalize("NFD", character) for character in text]


emit("ascii", ["", *"abc xyz|-019"])
emit("cjk", list("日本語漢字한글カナ"))
emit("accents", decomposed("éñüåç"))
emit("decomposed-kana", decomposed("がぎぐげごぱぴぷ"))
emit("skin-tones", [hand + tone for hand in "👍👋👏" for tone in "🏽🏻🏿"])
