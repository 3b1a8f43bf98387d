"""Deals for the tests of the rules. Unless a test says otherwise, W deals and N is eldest."""

from itertools import combinations
from random import Random

from arena.rules import PACK, SEATS, STANDARD, Card, Contract, Deal, Phase, Rules, Seat, Variant, cards

EVERY_RULES = [Rules(chosen) for count in range(6) for chosen in combinations(Variant, count)]


def hand(text):
    """A hand written as spades.hearts.diamonds.clubs."""
    suits = zip("SHDC", text.split("."), strict=True)
    return tuple(sorted(Card.parse(suit + rank) for suit, ranks in suits for rank in ranks))


# From an online copy of what appears to be Foster's Complete Hoyle.
FOSTER_HANDS = tuple(map(hand, ["AJ87.6.T7653.K98", "9532.T42.98.AJ32", "KQ.AQ975.AQ.QT64", "T64.KJ83.KJ42.75"]))
FOSTER_PLAY = """
    DT D8 DQ DK  D2 D3 D9 DA  HA H3 H6 H2  HQ HK C8 H4  C7 C9 CA C4  S9 SK S4 SA  CK C2 C6 C5
    S7 S2 SQ S6  CQ H8 D5 C3  DJ D6 S3 H5  H9 HJ D7 HT  D4 S8 S5 H7  CT ST SJ CJ
"""


def after(deal, moves):
    for move in moves.split():
        deal.apply(move)
    return deal


def foster(moves="", rules=STANDARD):
    return after(Deal(FOSTER_HANDS, Seat.W, Card.H3, rules), moves)


def one_suit_each(moves="", rules=STANDARD):
    """N has the spades, E the hearts, S the diamonds, and W the clubs, which are turned."""
    return after(Deal([PACK[start : start + 13] for start in range(0, 52, 13)], Seat.W, Card.C2, rules), moves)


def hands(deal):
    return tuple(map(deal.hand, SEATS))


def ids(text):
    return bytes(cards(text))


def state(deal):
    """Everything that a deal holds, as values that do not change with it."""
    values = [getattr(deal, name) for name in Deal.__slots__]
    return [tuple(value) if isinstance(value, list) else value for value in values]


def positions(seed, rules=STANDARD):
    """Each position of a random deal and its goulashes. Calls lean low, or nearly all deals would end in one trick."""
    rng = Random(seed)
    deal = Deal.shuffled(rng, rng.choice(SEATS), rules)
    passing = rng.choice([0.5, 0.9])
    while True:
        yield deal.copy()
        if deal.goulash_follows:
            deal = deal.goulash(rng.randint(1, 51))
        elif deal.is_over:
            return
        elif deal.phase is Phase.AUCTION:
            deal.apply(deal.legal[0] if rng.random() < passing else rng.choice([deal.legal[:2][-1], *deal.legal]))
        elif deal.contract in (Contract.MISERE, Contract.OPEN_MISERE) and deal.to_move in deal.bidders:
            deal.apply(min(deal.legal, key=lambda card: card.rank))
        else:
            deal.apply(rng.choice(deal.legal))
