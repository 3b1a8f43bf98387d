"""How an ordinary player bids. It is used both to foresee the calls to come and to read those already made."""

from hand_worth import misere_risk, strength, strongest_suit

from arena.rules import Auction, Call

# In `strength`. These are about where `steady` draws its lines.
COP, PROP, SOLO, ABUNDANCE, DECLARED = 2.85, 3.05, 4.85, 8.7, 12.0
LAST_RESORT_SOLO = 4.55
"""When no partner can be had."""
# In `misere_risk`.
MISERE, OPEN_MISERE = 3.7, 1.0

_WITH_PARTNER = {Call.PROP: PROP, Call.COP: COP, Call.SOLO: SOLO}
_ALONE = {Call.SOLO: LAST_RESORT_SOLO}


def bars(auction: Auction) -> dict[Call, float]:
    """Of prop, cop and solo, those open to the seat that is to speak, lowest first, with the strength each needs."""
    legal = auction.legal
    needs = _WITH_PARTNER if Call.PROP in legal or Call.COP in legal else _ALONE
    return {call: bar for call, bar in needs.items() if call in legal}


def usual_call(auction: Auction, hand: int, turned_suit: int) -> Call:
    legal, tricks = auction.legal, strength(hand, turned_suit)
    if tricks >= ABUNDANCE and Call.ABUNDANCE_IN_TRUMPS in legal:
        return Call.ABUNDANCE_IN_TRUMPS
    # Only a good hand can gain enough from a change of trumps, and most hands are spared the sum.
    if tricks >= SOLO and Call.ABUNDANCE in legal and strength(hand, strongest_suit(hand)) >= ABUNDANCE:
        return Call.ABUNDANCE
    if misere_risk(hand) <= MISERE and Call.MISERE in legal:
        return Call.MISERE
    choice = Call.PASS
    for call, bar in bars(auction).items():
        if tricks >= bar:
            choice = call
    return choice
