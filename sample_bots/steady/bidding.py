"""The auction: of the calls that the hand is good enough for, make the one that pays best."""

from position import by_suit
from valuation import danger, likely_tricks, runs

from arena.rules import SUITS, Rules
from arena.sdk import Call, Contract, Turn

# The least that a call needs, in `likely_tricks`.
COP_TRICKS = 2.9
PROP_TRICKS = 3.1
BARE_SOLO_TRICKS = 4.4
"""When there is no partner to be had."""
SOLO_TRICKS = 4.7
ABUNDANCE_TRICKS = 8.5

# The most that a call can bear, in `danger` over all four suits.
MISERE_DANGER = 4.0
OPEN_MISERE_DANGER = 1.0


def choose_call(turn: Turn[Call]) -> Call:
    holdings = by_suit(turn.hand)
    tricks = likely_tricks(holdings, turn.turned.suit)
    longest = max(map(len, holdings))
    own_suit_tricks = max([likely_tricks(holdings, suit) for suit in SUITS if len(holdings[suit]) >= longest - 1])
    misere_danger = sum(map(danger, holdings, by_suit(turn.unseen)))
    may_find_partner = Call.PROP in turn.legal or Call.COP in turn.legal

    is_good_for = {
        Call.PROP: tricks >= PROP_TRICKS,
        Call.COP: tricks >= COP_TRICKS,
        Call.SOLO: tricks >= (SOLO_TRICKS if may_find_partner else BARE_SOLO_TRICKS),
        Call.MISERE: misere_danger <= MISERE_DANGER,
        Call.ABUNDANCE: own_suit_tricks >= ABUNDANCE_TRICKS,
        Call.ABUNDANCE_IN_TRUMPS: tricks >= ABUNDANCE_TRICKS,
        Call.OPEN_MISERE: misere_danger <= OPEN_MISERE_DANGER,
        Call.ABUNDANCE_DECLARED: all(map(runs, holdings)),
    }
    # `max` keeps the first of equals, and the higher call is the harder to overcall.
    sound = [call for call in reversed(turn.legal) if is_good_for.get(call)]
    return max(sound, key=lambda call: _prize(call, turn.rules), default=Call.PASS)


def _prize(call: Call, rules: Rules) -> int:
    if call in (Call.PROP, Call.COP):
        return rules.values[Contract.PROP_AND_COP]
    return 3 * rules.values[Contract(call)]
