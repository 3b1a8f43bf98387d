"""The bundled bots against each other, and what each spends on a decision."""

import sys
import tempfile
from collections import Counter
from collections.abc import Sequence

import click

from arena.results.store import Results
from arena.rules import Contract, Rules, Variant
from arena.tournament import Settings, round_robin
from arena.training import play

PAIRS = {
    ("learned", "steady"): 100_000,
    ("steady", "learned"): 40_000,
    ("expert", "steady"): 2000,
    ("expert", "learned"): 2000,
    ("learned", "expert"): 600,
}
"""A bot, the one that has the other three seats, and the number of deals."""
VARIANT_DEALS = 20_000
TARGET = 10


def gain(bot: str, others: str, deals: int, seed: str, variants: Sequence[Variant] = ()) -> float:
    """In chips per 100 deals. A fourth of `others` would win nothing."""
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(rules=Rules(variants))
        run = round_robin([bot, *[others] * 3], deals, seed=seed, out=folder, settings=settings)
        row = next(row for row in run.standings().standings if row.name == bot)
        with Results(run.folder) as results:
            stats = results.stats()[bot]
    # A rating is against a field that includes the bot itself, and so is three quarters of its chips.
    mean, low, high = (4 / 3 * (figure or 0) for figure in (row.rating, row.low, row.high))
    label = " ".join([f"{bot} among three {others}", *map(str, variants)])
    milliseconds = 1000 * stats.cpu_seconds / stats.decisions
    print(f"{label:50}{deals:8,} deals {mean:+6.1f} ({low:+.1f} to {high:+.1f}) {milliseconds:7.3f} ms", flush=True)
    return mean


def print_contracts(seed: str) -> None:
    bid, chips = Counter[Contract | None](), Counter[Contract | None]()
    for each in play(["learned"], VARIANT_DEALS, seed):
        if each.seated.index(0) in each.deal.bidders:
            bid[each.deal.contract] += 1
            chips[each.deal.contract] += each.scores[0]
    for contract in Contract:
        print(f"learned bids {contract!s:20}{bid[contract]:6} times for {chips[contract]:+6} chips")


@click.command(help=__doc__)
@click.option("--seed", default="bundled benchmark")
@click.option("--brief", is_flag=True, help="Leave out expert, which takes most of the time.")
def main(seed: str, brief: bool) -> None:
    gains = {pair: gain(*pair, deals, seed) for pair, deals in PAIRS.items() if not (brief and "expert" in pair)}
    in_variants = [gain("learned", "steady", VARIANT_DEALS, seed, [each]) for each in Variant]
    print_contracts(seed)
    sys.exit(min(in_variants) < 0 or any(each < TARGET for pair, each in gains.items() if pair[1] == "steady"))


if __name__ == "__main__":
    main()
