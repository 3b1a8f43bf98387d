"""Test cases for those who write the rules again in another language. docs/library.md has their form."""

from collections.abc import Iterator
from random import Random

from arena.rules.cards import SEATS
from arena.rules.contracts import Contract
from arena.rules.deal import Deal, Phase
from arena.rules.variants import MAX_VALUE, Rules, Variant


def case_lines(count: int, seed: str) -> Iterator[str]:
    """Yield `count` lines, each of which is one deal played at random under random rules."""
    rng = Random(seed)
    for _ in range(count):
        variants = [variant for variant in Variant if rng.random() < 0.3]
        values = {contract: rng.randint(1, MAX_VALUE) for contract in Contract if rng.random() < 0.1}
        yield " ".join(map(str, _numbers(Deal.shuffled(rng, rng.choice(SEATS), Rules(variants, values)), rng)))


def _numbers(deal: Deal, rng: Random) -> list[int]:
    rules = deal.rules
    numbers = [len(rules.variants), *(variant + 1 for variant in rules.variants)]
    numbers += [number for contract, value in rules.values.items() for number in (contract + 1, value)]
    numbers += [deal.dealer + 1, deal.turned + 1, *(card + 1 for hand in deal.hand_ids for card in hand)]
    turns = []
    while deal.to_move:
        legal = deal.legal_ids
        # Passes and low bids are favoured, or nearly every auction would end in the highest bid.
        move = rng.choice([legal[0], legal[0], *legal[:2], rng.choice(legal)] if deal.phase is Phase.AUCTION else legal)
        turns.append([deal.to_move + 1, len(legal), *(each + 1 for each in legal), move + 1])
        deal.apply_id(move)
    return [*numbers, len(turns), *(number for turn in turns for number in turn), *deal.chips]
