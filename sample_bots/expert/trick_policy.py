"""Quick play for tricks, as all four seats make it in a playout.

A seat is allowed to know who is void, but not where the high cards lie. Players who saw everything would never lose a
finesse, and would be a poor model of the real ones.
"""

from collections.abc import Sequence

from masks import SUIT_MASKS, Layout, highest, lowest


class TrickPolicy:
    def __init__(self, is_bidder: Sequence[bool], trumps: int) -> None:
        self._is_bidder = is_bidder
        self._trumps = trumps
        self._plain_suits = [suit for suit in SUIT_MASKS if suit != trumps]
        self._foes = [
            [
                [other % 4 for other in range(seat + 1, seat + 1 + waiting) if is_bidder[other % 4] != is_bidder[seat]]
                for waiting in range(4)
            ]
            for seat in range(4)
        ]
        """For each seat, its opponents among the next 0, 1, 2 or 3 to play."""

    def lead(self, hands: Layout, seat: int) -> int:
        hand, trumps = hands[seat], self._trumps
        others = hands[seat - 1] | hands[seat - 2] | hands[seat - 3]
        ruffers = [hands[foe] for foe in self._foes[seat][3] if hands[foe] & trumps]
        mine, out = hand & trumps, others & trumps
        if mine and ruffers and self._is_bidder[seat] and (mine > out or mine.bit_count() >= min(5, out.bit_count())):
            return _from_suit(mine, out)

        best_merit = -100
        for suit in self._plain_suits:
            if holding := hand & suit:
                merit = holding.bit_count()
                if holding > others & suit:
                    merit += 20
                elif _is_solid(holding, others & suit):
                    merit += 5
                for ruffer in ruffers:
                    if not ruffer & suit:
                        merit -= 30
                        break
                if merit > best_merit:
                    best_merit, mine, out = merit, holding, others & suit
        return _from_suit(mine, out)

    def follow(self, hands: Layout, seat: int, waiting: int, led: int, best: int, winner: int) -> int:
        """`waiting` seats are still to play after this one, and `winner` heads the trick with `best`."""
        hand, trumps = hands[seat], self._trumps
        mine = hand & led
        low = mine & -mine
        if mine and (mine == low or mine < best or not best & led):
            return low
        if not mine and not hand & trumps:
            return self._discard(hands, seat)

        is_ours = self._is_bidder[winner] == self._is_bidder[seat]
        threat, will_be_ruffed = 0, False
        foes = self._foes[seat][waiting]
        for foe in foes:
            if hands[foe] & led:
                threat = (hands[seat - 1] | hands[seat - 2] | hands[seat - 3]) & led
            elif hands[foe] & trumps:
                will_be_ruffed = True

        if not mine:
            ruffs = hand & trumps & -best if best & trumps else hand & trumps
            is_safe = is_ours and (best & trumps or (best > threat and not will_be_ruffed))
            return lowest(ruffs) if ruffs and not is_safe else self._discard(hands, seat)
        if is_ours and (best > threat or will_be_ruffed):
            return low
        if will_be_ruffed:
            return lowest(mine & -best)
        if mine > threat:
            return lowest(mine & -max(best, highest(threat)))
        # Leave it to a partner who plays last. Otherwise make the opponents pay for the trick.
        if foes[-1] != (seat + waiting) % 4 or (is_ours and not threat & (highest(mine) - best)):
            return low
        return highest(mine)

    def _discard(self, hands: Layout, seat: int) -> int:
        hand = hands[seat]
        others = hands[seat - 1] | hands[seat - 2] | hands[seat - 3]
        choice, least_use = hand, 100
        for suit in self._plain_suits:
            if holding := hand & suit:
                out = others & suit
                use = ((holding & -holding).bit_length() - 1) % 13
                if holding & -holding > out:
                    use += 30
                elif holding.bit_count() == (out & -highest(holding)).bit_count() + 1:
                    use += 13  # The top card needs every one of its guards.
                if use < least_use:
                    choice, least_use = holding, use
        return lowest(choice)


def _is_solid(holding: int, out: int) -> bool:
    """Whether the second card is good once two at most are forced out, and the top card is its equal."""
    top = highest(holding)
    above = out & -highest(holding ^ top)
    return holding != top and above == out & -top and above.bit_count() <= 2


def _from_suit(holding: int, out: int) -> int:
    return highest(holding) if holding > out or _is_solid(holding, out) else lowest(holding)
