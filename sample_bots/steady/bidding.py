"""The auction: of the calls that the hand is good enough for, make the one that pays best."""

from typing import NamedTuple

from position import by_suit
from valuation import danger, likely_tricks, runs

from arena.rules import SUITS, Rules
from arena.sdk import Call, Contract, Turn


class Needs(NamedTuple):
    """What each call needs. These are steady's parameters, as in `steady@solo=5`."""

    # The least, in `likely_tricks`.
    cop: float = 2.9
    prop: float = 3.1
    solo: float = 4.7
    bare_solo: float = 4.4
    """When there is no partner to be had."""
    abundance: float = 8.5
    # The most, in `danger` over all four suits.
    misere: float = 4.0
    open_misere: float = 1.0


def choose_call(turn: Turn[Call], needs: Needs) -> Call:
    holdings = by_suit(turn.hand)
    tricks = likely_tricks(holdings, turn.turned.suit)
    longest = max(map(len, holdings))
    own_suit_tricks = max([likely_tricks(holdings, suit) for suit in SUITS if len(holdings[suit]) >= longest - 1])
    misere_danger = sum(map(danger, holdings, by_suit(turn.unseen)))
    may_find_partner = Call.PROP in turn.legal or Call.COP in turn.legal

    is_good_for = {
        Call.PROP: tricks >= needs.prop,
        Call.COP: tricks >= needs.cop,
        Call.SOLO: tricks >= (needs.solo if may_find_partner else needs.bare_solo),
        Call.MISERE: misere_danger <= needs.misere,
        Call.ABUNDANCE: own_suit_tricks >= needs.abundance,
        Call.ABUNDANCE_IN_TRUMPS: tricks >= needs.abundance,
        Call.OPEN_MISERE: misere_danger <= needs.open_misere,
        Call.ABUNDANCE_DECLARED: all(map(runs, holdings)),
    }
    # `max` keeps the first of equals, and the higher call is the harder to overcall.
    sound = [call for call in reversed(turn.legal) if is_good_for.get(call)]
    return max(sound, key=lambda call: _prize(call, turn.rules), default=Call.PASS)


def _prize(call: Call, rules: Rules) -> int:
    if call in (Call.PROP, Call.COP):
        return rules.values[Contract.PROP_AND_COP]
    return 3 * rules.values[Contract(call)]
