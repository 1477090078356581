"""Collapsing old tool results in a conversation of 60 turns

A byte is repeated when it lies in the start that a request shares with the one before, which a provider can cache.
"""

from itertools import pairwise
from os.path import commonprefix

from conversation import through_orbi
from talker import PATHS
from timing import Bench, print_table

TURNS = 60


def run(bench: Bench) -> None:
    rows = []
    for protocol in PATHS:
        for keep in (None, 10, 5):
            bodies = [arrival.body for arrival in through_orbi(bench, protocol, TURNS, 0, keep)]
            sent = sum(map(len, bodies))
            repeated = sum(len(commonprefix(pair)) for pair in pairwise(bodies))
            sizes = [f"{size / 1000:.0f} kB" for size in (sent, sent - repeated, max(map(len, bodies)))]
            rows.append([f"`{protocol}`", str(keep or "off"), sizes[0], f"{repeated / sent:.1%}", *sizes[1:]])
    header = ["Protocol", "`collapse_observations`", "Sent", "Repeated", "Not repeated", "Largest request"]
    print_table(header, rows)
