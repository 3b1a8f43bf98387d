"""The rules of Solo Whist: a pure library, for the referee and for bots that search or train.

- `deal.py` is the place to begin: a `Deal` is the whole game, and a `View` is what one seat knows of it.
- `cards.py`, `contracts.py`, `moves.py` and `trick.py` have the pieces, `named.py` their common base, and `errors.py`
  the exceptions.
- `dealing.py` deals, `auction.py` runs the bidding, `variants.py` has the variants and the payments, and
  `substitute.py` moves for a bot that fails.
- `knowledge.py` and `sampling.py` say what follows from a view, and draw hidden hands that agree with it.
- `notation.py` has a deal's text form, and `cases.py` writes test cases for the rules in other languages.
- `arrays.py` and `observations.py` play and describe many deals at once for training. Only they need numpy.
"""

from arena.rules.auction import Auction
from arena.rules.cards import ACE, JACK, KING, PACK, QUEEN, SEATS, SUITS, Card, Seat, Suit, cards, winning_card
from arena.rules.contracts import CALLS, Call, Contract
from arena.rules.deal import Deal, Phase, View
from arena.rules.errors import BadDeal, BadValue, IllegalMove, RulesError, UnknownName
from arena.rules.knowledge import Hand
from arena.rules.moves import Move
from arena.rules.substitute import FINE, longest_suit, lowest_card, substitute
from arena.rules.trick import Trick
from arena.rules.variants import STANDARD, Rules, Variant

__all__ = [
    "ACE", "CALLS", "FINE", "JACK", "KING", "PACK", "QUEEN", "SEATS", "STANDARD", "SUITS",
    "Auction", "BadDeal", "BadValue", "Call", "Card", "Contract", "Deal", "Hand", "IllegalMove", "Move", "Phase",
    "Rules", "RulesError", "Seat", "Suit", "Trick", "UnknownName", "Variant", "View",
    "cards", "longest_suit", "lowest_card", "substitute", "winning_card",
]  # fmt: skip
