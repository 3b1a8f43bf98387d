"""How four of `steady` fare together: `python -m benchmarks.steady`."""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from statistics import fmean
from typing import Any

from arena.rules import SEATS, Contract, Deal, Phase, Rules, Variant
from arena.rules.dealing import GOULASH_CUTS
from arena.sdk import Bot
from arena.training import load

Outcomes = dict[Contract | None, list[int]]
"""For each contract, what its first bidder collected in each deal. Deals that were thrown in are under None."""


def decide(bot: Bot, deal: Deal) -> Any:
    """`steady` reads nothing of a turn that a view lacks."""
    view: Any = deal.view()
    return (bot.bid, bot.choose_trump, bot.play)[deal.phase](view)


def play_out(deal: Deal, bots: Sequence[Bot], until: Phase = Phase.OVER) -> Deal:
    while deal.to_move and deal.phase < until:
        deal.apply(deal.legal[0] if len(deal.legal_ids) == 1 else decide(bots[deal.to_move], deal))
    return deal


def auctions(bot: Bot, count: int, rules: Rules, rng: Random) -> Iterator[Deal]:
    """Deals that four of `bot` have bid, goulashes included."""
    for number in range(count):
        deal = play_out(Deal.shuffled(rng, SEATS[number % 4], rules), [bot] * 4, Phase.PLAY)
        while deal.goulash_follows:
            deal = play_out(deal.goulash(rng.choice(GOULASH_CUTS)), [bot] * 4, Phase.PLAY)
        yield deal


def outcomes(bot: Bot, deals: Iterable[Deal]) -> Outcomes:
    found: Outcomes = defaultdict(list)
    for deal in deals:
        play_out(deal, [bot] * 4)
        found[deal.contract].append(deal.chips[deal.bidders[0]] if deal.bidders else 0)
    return found


def _row(name: str, chips: Sequence[int], deals: int) -> str:
    results = f"{fmean([each > 0 for each in chips]):8.1%}{fmean(chips):+12.2f}" if chips else f"{'-':>8}{'-':>12}"
    return f"{name:20}{len(chips):8}{len(chips) / deals:10.3%}{results}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.steady", description=__doc__)
    parser.add_argument("--deals", type=int, default=20_000)
    parser.add_argument("--seed", default="steady")
    parser.add_argument("--variant", action="append", default=[], choices=list(map(str, Variant)))
    parser.add_argument("--rare", action="store_true", help="save time by playing no prop and cop and no solo")
    options = parser.parse_args()
    if options.deals < 1:
        parser.error("--deals must be 1 or more")

    bot = load("steady")
    skipped = (Contract.PROP_AND_COP, Contract.SOLO) if options.rare else ()
    deals = auctions(bot, options.deals, Rules(options.variant), Random(options.seed))
    found = outcomes(bot, (deal for deal in deals if deal.contract not in skipped))

    print(f"{options.deals} deals, {len(found[None]) / options.deals:.1%} thrown in\n")
    print(f"{'contract':20}{'bid':>8}{'of deals':>10}{'made':>8}{'mean chips':>12}")
    for contract in Contract:
        if contract not in skipped:
            print(_row(str(contract), found[contract], options.deals))
    print(_row("all", [chips for contract in Contract for chips in found[contract]], options.deals))


if __name__ == "__main__":
    main()
