"""What a seat's calls and cards suggest about its hand. Clues are soft, since not everybody plays as expected."""

from math import inf

import habits
from hand_worth import misere_risk, strength, strongest_suit
from masks import SUIT_MASKS, highest, mask_of

from arena.rules import Auction, Call, Contract, Seat, View

# A misfit of 1 makes a hand e times less likely.
PER_TRICK_OUT_OF_RANGE = 3.5
PER_EXCESS_RISK = 0.8
PER_UNLIKELY_CARD = 1.5
GOULASH_SHAPE = 0.05
"""Taken off for the square of each suit's length, since a goulash deals long suits and voids."""


class Clues:
    def __init__(self, view: View, seat: Seat) -> None:
        self._gone = mask_of(card for card, player in zip(view.played, view.played_by, strict=True) if player is seat)
        self._unlikely = _unlikely_cards(view, seat)
        self._is_goulash = bool(view.thrown_in)
        self._suit: int | None = view.turned.suit
        """The trumps with which the strength is between `_least` and `_most`. None is whichever suit is best."""
        self._least, self._most, self._most_risk = -inf, inf, inf
        auction = Auction.opening(view.dealer, view.rules)
        for caller, call in view.calls:
            if caller is seat:
                self._read_call(view, auction, call)
            auction = auction.after(call)

    def misfit(self, hand: int) -> float:
        """How hard it is to believe that the seat now holds `hand`."""
        dealt = hand | self._gone
        total = PER_UNLIKELY_CARD * (hand & self._unlikely).bit_count()
        tricks = strength(dealt, strongest_suit(dealt) if self._suit is None else self._suit)
        if not self._least <= tricks <= self._most:
            total += PER_TRICK_OUT_OF_RANGE * max(self._least - tricks, tricks - self._most)
        if self._most_risk < inf:
            total += PER_EXCESS_RISK * max(0, misere_risk(dealt) - self._most_risk)
        if self._is_goulash:
            total -= GOULASH_SHAPE * sum([(dealt & suit).bit_count() ** 2 for suit in SUIT_MASKS])
        return total

    def _read_call(self, view: View, auction: Auction, call: Call) -> None:
        bars = habits.bars(auction)
        if call is Call.PASS or call in bars:
            least = bars.get(call, -inf)
            self._least = max(self._least, least)
            most = min([bar for bar in bars.values() if bar > least], default=inf)
            self._most = min(self._most, most) if call is Call.PASS else most
        elif call in (Call.MISERE, Call.OPEN_MISERE):
            self._least, self._most = -inf, inf
            self._most_risk = habits.MISERE if call is Call.MISERE else habits.OPEN_MISERE
        else:
            self._least, self._most = habits.DECLARED if call is Call.ABUNDANCE_DECLARED else habits.ABUNDANCE, inf
            if call is not Call.ABUNDANCE_IN_TRUMPS:
                self._suit = view.trump if Contract(call) is view.contract else None


def _unlikely_cards(view: View, seat: Seat) -> int:
    """Those that the seat would have played at some point, had it held them."""
    is_misere = view.contract is not None and view.contract.is_misere
    trumps = 0 if view.trump is None else SUIT_MASKS[view.trump]
    unlikely = 0
    for number, trick in enumerate(view.tricks_played):
        place = trick.leader.clockwise().index(seat)
        if place >= len(trick.cards):
            continue
        card, before = trick.cards[place], trick.cards[:place]
        suit, bit = SUIT_MASKS[card.suit], 1 << card
        master = highest(suit & ~mask_of(view.played[: 4 * number + place]))
        if not before:
            unlikely |= 0 if is_misere else master
            continue

        winner, best = trick._replace(cards=before).winning
        follows = card.suit is trick.led
        if card.beats(best, view.trump):
            # The bidder of a misère ducks whenever it can.
            unlikely |= suit & ((1 << best) - 1) if is_misere and seat in view.bidders else 0
        elif is_misere:
            unlikely |= suit & -bit & ((1 << best) - 1 if follows else suit)
        else:
            unlikely |= suit & (bit - 1)
            if (winner in view.bidders) != (seat in view.bidders):
                if not follows:
                    unlikely |= trumps & -(1 << best) if best.suit is view.trump else trumps
                elif card.suit is best.suit:
                    unlikely |= suit & -(1 << best) if len(before) == 3 else master
    return unlikely
