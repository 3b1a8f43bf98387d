"""Quick play at misère, as all four seats make it in a playout. Defenders see the bidder's cards only if open."""

from hand_worth import exposure
from masks import SUIT_MASKS, Layout, highest, lowest


class MiserePolicy:
    def __init__(self, bidder: int, is_open: bool) -> None:
        self._bidder = bidder
        self._is_open = is_open

    def lead(self, hands: Layout, seat: int) -> int:
        hand, target = hands[seat], hands[self._bidder]
        live = hands[0] | hands[1] | hands[2] | hands[3]
        is_shown = self._is_open and hand.bit_count() < 13
        choice, least_cost = 0, 1000.0
        for suit in SUIT_MASKS:
            if holding := hand & suit:
                card, out = lowest(holding), live & suit & ~holding
                cost: float = (out & (card - 1)).bit_count()
                if seat == self._bidder:
                    cost += 100 * (card > out) + exposure(holding ^ card, out) - exposure(holding, out)
                elif not target & suit:
                    cost += 100
                elif is_shown:
                    card = _pressing(holding, target & suit, 0)
                    is_caught = card < lowest(target & suit) and all(
                        lowest(other & suit) <= lowest(target & suit) for other in hands
                    )
                    weakness = exposure(target & suit, live & suit & ~target)
                    cost = holding.bit_count() - 3 * weakness - 100 * is_caught
                else:
                    cost += 2 * holding.bit_count()  # A short suit is soon gone, and then high cards can be thrown.
                if cost < least_cost:
                    choice, least_cost = card, cost
        return choice

    def follow(self, hands: Layout, seat: int, waiting: int, led: int, best: int, winner: int) -> int:
        """`waiting` seats are still to play after this one, and `winner` heads the trick with `best`."""
        mine, bidder = hands[seat] & led, self._bidder
        if not mine:
            return self._discard(hands, seat)
        duck = highest(mine & (best - 1))
        if seat == bidder:
            return duck or lowest(mine)
        if winner == bidder:
            return duck or highest(mine)
        target = hands[bidder] & led
        if not target or (bidder - seat) % 4 > waiting:
            return highest(mine)
        if self._is_open and hands[seat].bit_count() < 13:
            return _pressing(mine, target, best)
        under = (hands[seat - 1] | hands[seat - 2] | hands[seat - 3]) & led & (best - 1)
        return highest(mine) if under.bit_count() > 3 else duck or lowest(mine)

    def _discard(self, hands: Layout, seat: int) -> int:
        hand, target = hands[seat], hands[self._bidder]
        others = hands[seat - 1] | hands[seat - 2] | hands[seat - 3]
        choice, most_relief = 0, -100.0
        for suit in SUIT_MASKS:
            if holding := hand & suit:
                relief = exposure(holding, others & suit) / holding.bit_count() if target & suit else -1
                if relief > most_relief:
                    choice, most_relief = holding, relief
        return highest(choice)


def _pressing(mine: int, target: int, best: int) -> int:
    """A defender's highest card that lets the open hand, `target`, shed nothing higher than its lowest would."""
    ceiling = lowest(target & -max(best, lowest(mine)))
    return highest(mine & (ceiling - 1) if ceiling else mine)
