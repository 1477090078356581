"""Each input has a secret as it is configured, and as a log shows it."""

import json
import os
import random

random.seed(os.environ["ORBI_SEED"])


def word(letters="ABCXYZ0189", longest=8):
    return "".join(random.choices(letters, k=random.randint(1, longest)))


def emit(name, secret, shown=None):
    print(json.dumps({"class": name, "input": {"secret": secret, "shown": shown or secret}}))


for _ in range(60):
    emit("plain", word())
    emit("very-short", word(longest=2))
    emit("special-characters", word("$^.[](){}+?|'\"é日"))
    lines = [word(), word()]
    emit("expanded-escapes", "\\n".join(lines), "\n".join(lines))
    emit("trailing-backslash", word() + "\\" + random.choice(["", "t", "\\"]))
    emit("trailing-backslash-n", word() + "\\n")
