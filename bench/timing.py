"""Times the sides of a contest in turn, so that noise falls on all of them alike."""

import statistics
import time
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import repeat

from api import Call
from contests import Contest

BATCH_SECONDS = 0.004
CASE_SECONDS = 1.0
MOST_SETTLING_CALLS = 100
QUICK_ROUNDS, FEWEST_ROUNDS, MOST_ROUNDS = 3, 5, 15


@dataclass
class Comparison:
    """The ratio is the peer's time over ours: the median of the rounds, and its quartiles."""

    seconds: float
    ratio: float
    low: float
    high: float


def seconds_per_call(call: Call, calls: int) -> float:
    start = time.perf_counter()
    for _ in repeat(None, calls):
        call()
    return (time.perf_counter() - start) / calls


def measure(contest: Contest, is_quick: bool) -> tuple[float, dict[str, Comparison]]:
    """Returns our seconds for a call, and a comparison with each peer."""
    sides = [contest.ours, *contest.peers.values()]
    settings = [contest.while_ours_runs if i == 0 else nullcontext for i in range(len(sides))]
    estimates = []
    for call, setting in zip(sides, settings, strict=True):
        with setting():
            estimates.append(min(seconds_per_call(call, 1), seconds_per_call(call, 1)))
    round_seconds = sum(max(estimate, BATCH_SECONDS) for estimate in estimates)
    times: list[list[float]] = [[] for _ in sides]
    rounds = min(MOST_ROUNDS, max(FEWEST_ROUNDS, int(CASE_SECONDS / round_seconds)))
    for _ in range(QUICK_ROUNDS if is_quick else rounds):
        for call, setting, estimate, taken in zip(sides, settings, estimates, times, strict=True):
            calls = int(BATCH_SECONDS / estimate)
            with setting():
                if calls > 0:  # So that a side does not pay for what the other left in the cache.
                    settling_calls = int(contest.settling_seconds / estimate)
                    seconds_per_call(
                        call, 1 + calls // 4 + min(settling_calls, MOST_SETTLING_CALLS)
                    )
                taken.append(seconds_per_call(call, max(1, calls)))
    times[0] = [seconds / contest.our_repeats for seconds in times[0]]

    comparisons = {}
    for name, taken in zip(contest.peers, times[1:], strict=True):
        ratios = [theirs / ours for theirs, ours in zip(taken, times[0], strict=True)]
        low, middle, high = statistics.quantiles(ratios, method="inclusive")
        comparisons[name] = Comparison(statistics.median(taken), middle, low, high)
    return statistics.median(times[0]), comparisons
