"""Instant estimates of a hand. They serve to model other bidders, and to rule out calls not worth a playout."""

from functools import lru_cache

from masks import SPADES, each

# Fitted by least squares to the tricks that a lone bidder takes in playouts. Honours run from the ace down.
TRUMP_HONOURS = (1.2, 1.0, 0.6, 0.4, 0.25)
PLAIN_HONOURS = (1.1, 0.7, 0.25, 0.1, 0.05)
TRUMP_LENGTHS = (-1.0, -0.95, -0.8, -0.45, 0.0, 0.75, 1.65, 2.35, 3.1, 3.8, 4.4, 4.8, 5.0, 5.2)
PLAIN_LENGTHS = (1.45, 0.8, 0.3, *[0.0] * 11)


def _table(honours: tuple[float, ...], lengths: tuple[float, ...]) -> list[float]:
    """The worth of every holding in a suit, indexed by its 13 bits."""
    return [
        lengths[holding.bit_count()] + sum([worth for place, worth in enumerate(honours) if holding >> 12 - place & 1])
        for holding in range(SPADES + 1)
    ]


_TRUMP, _PLAIN = _table(TRUMP_HONOURS, TRUMP_LENGTHS), _table(PLAIN_HONOURS, PLAIN_LENGTHS)
_TABLES = [[_TRUMP if suit == trump else _PLAIN for suit in range(4)] for trump in range(4)]


def strength(hand: int, trump: int) -> float:
    """About how many tricks 13 cards take alone, with that suit as trumps."""
    spades, hearts, diamonds, clubs = _TABLES[trump]
    return spades[hand & SPADES] + hearts[hand >> 13 & SPADES] + diamonds[hand >> 26 & SPADES] + clubs[hand >> 39]


def strongest_suit(hand: int) -> int:
    return max(range(4), key=lambda suit: strength(hand, suit))


@lru_cache(maxsize=1 << 16)
def exposure(holding: int, others: int) -> float:
    """How open one suit is to attack at misère: each round, how many cards are left to go under its lowest."""
    total, chance_of_round = 0.0, 1.0
    for rounds, card in enumerate(each(holding)[: others.bit_count()]):
        total += chance_of_round * max(0, (others & (card - 1)).bit_count() - rounds)
        chance_of_round *= 0.5
    return total


_EXPOSURE = [exposure(holding, SPADES ^ holding) for holding in range(SPADES + 1)]


def misere_risk(hand: int) -> float:
    """The exposure of 13 cards."""
    table = _EXPOSURE
    return table[hand & SPADES] + table[hand >> 13 & SPADES] + table[hand >> 26 & SPADES] + table[hand >> 39]
