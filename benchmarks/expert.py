"""How far `expert` is above `steady`, and what it spends: `python -m benchmarks.expert`."""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from math import sqrt
from statistics import fmean, stdev
from typing import TypeVar

from arena.sdk import Bot, Call, Card, Suit, Turn
from arena.training import load, play
from benchmarks.harness import timed_run

TARGET = 10
"""In chips per 100 deals."""

T = TypeVar("T")
M = TypeVar("M", Call, Suit, Card)


class Timed(Bot):
    """A bot, and the CPU time of its decisions by kind."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.milliseconds: dict[str, list[float]] = defaultdict(list)

    def bid(self, turn: Turn[Call]) -> Call | str | int:
        return self._timed("call", self._bot.bid, turn)

    def choose_trump(self, turn: Turn[Suit]) -> Suit | str | int:
        return self._timed("trumps", self._bot.choose_trump, turn)

    def play(self, turn: Turn[Card]) -> Card | str | int:
        return self._timed(f"card in {turn.contract}", self._bot.play, turn)

    def _timed(self, kind: str, decide: Callable[[Turn[M]], T], turn: Turn[M]) -> T:
        began = time.process_time()
        move = decide(turn)
        self.milliseconds[kind].append(1000 * (time.process_time() - began))
        return move


def paired_gain(bot: Bot, deals: int, seed: str) -> tuple[float, float]:
    """The mean and its standard error, in chips per 100 deals, over `steady` in the same seats of the same boards."""
    # A board's four rotations are not independent, so they make one sample.
    gains = [0] * (deals // 4)
    for new, old in zip(play([bot], deals, seed), play(["steady"], deals, seed), strict=True):
        gains[new.board] += new.scores[0] - old.scores[0]
    return 100 / 4 * fmean(gains), 100 / 4 * stdev(gains) / sqrt(len(gains))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.expert", description=__doc__)
    parser.add_argument("--seed", default="expert benchmark")
    parser.add_argument("--deals", type=int, default=2000, help="how many to play after the comparison")
    parser.add_argument("--jobs", type=int, default=1, help="for the comparison")
    options = parser.parse_args()
    if options.deals < 8 or options.deals % 4:
        parser.error("--deals must be a multiple of four, from 8 up")

    _, found = timed_run("compare", "expert", "steady", "--seed", options.seed, "--jobs", options.jobs)
    print(
        f"arena compare: {found['verdict']}, by {found['difference']:+.1f} chips per 100 deals "
        f"({found['low']:+.1f} to {found['high']:+.1f}), after {found['deals']} deals",
        flush=True,
    )

    # A sequential test tends to stop on a lucky run, which flatters its estimate. A fixed number of deals does not.
    expert = Timed(load("expert"))
    mean, error = paired_gain(expert, options.deals, f"{options.seed}, further")
    print(f"{options.deals} further paired deals: {mean:+.1f} chips per 100 deals, standard error {error:.1f}\n")

    print(f"{'decision':30}{'count':>8}{'mean ms':>10}{'most ms':>10}")
    every = [cost for costs in expert.milliseconds.values() for cost in costs]
    for kind, costs in [*sorted(expert.milliseconds.items()), ("all", every)]:
        print(f"{kind:30}{len(costs):8}{fmean(costs):10.1f}{max(costs):10.1f}")

    if found["low"] <= 0 or min(found["difference"], mean) < TARGET:
        sys.exit(f"Below the target: {TARGET} chips per 100 deals by both measures, with the interval clear of zero.")


if __name__ == "__main__":
    main()
