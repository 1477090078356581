import json
import os
import random

random.seed(os.environ["ORBI_SEED"])


def word(letters="abcd", shortest=1):
    return "".join(random.choices(letters, k=random.randint(shortest, 3)))


def emit(name, pattern, text, **options):
    print(json.dumps({"class": name, "input": {"pattern": pattern, "name": text, **options}}))


emit("unclosed", "[!]", "[!]")
for _ in range(50):
    start, letter = word(shortest=0), random.choice("abcd!")
    emit("wildcards", word("ab*?"), word("ab", shortest=0))
    emit("sets", f"{start}[{word()}]", start + letter)
    emit("negated", f"{start}[!{word()}]", start + letter)
    unclosed = start + random.choice(["[!]", "[!", "[", "[" + word()])
    emit("unclosed", unclosed, random.choice([unclosed, start + letter]))
    bracketed = f"[{word('ab!')}a]"
    emit("literal-brackets", bracketed, random.choice([bracketed, letter]), literal_brackets=True)
