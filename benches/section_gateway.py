"""What the gateway adds to a model call

A call's time is that from its arrival at the server to the next one's. Each answer is a stream of 200 events.
"""

from itertools import pairwise
from statistics import median

from conversation import Arrival, directly, through_orbi
from talker import PATHS
from timing import Bench, print_table

TURNS = 40
HISTORY = 30


def milliseconds(conversations: list[list[Arrival]]) -> float:
    return 1000 * median(b.seconds - a.seconds for arrivals in conversations for a, b in pairwise(arrivals))


def run(bench: Bench) -> None:
    rows = []
    for protocol in PATHS:
        direct = [directly(protocol, TURNS, HISTORY) for _ in range(bench.rounds)]
        relayed = [through_orbi(bench, protocol, TURNS, HISTORY) for _ in range(bench.rounds)]
        size = median(len(arrival.body) for arrival in direct[0])
        times = [milliseconds(direct), milliseconds(relayed), milliseconds(relayed) - milliseconds(direct)]
        rows.append([f"`{protocol}`", f"{size / 1000:.0f} kB", *(f"{time:.1f} ms" for time in times)])
    print_table(["Protocol", "Request", "Direct", "Through the gateway", "Added"], rows)
