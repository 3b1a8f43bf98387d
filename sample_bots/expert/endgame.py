"""Exact play of the last few tricks with all cards face up, by alpha-beta search."""

from masks import SUIT_OF, Layout, runs
from playout import Point, Terms


def solve(terms: Terms, layout: Layout, point: Point, card: int) -> int:
    """The bidders' payment when `card` is played, and both sides are perfect from then on."""
    hands, payments, is_bidder, trumps = list(layout), terms.payments, terms.is_bidder, terms.trumps

    # The arguments from `seat` to `winner` are those of a `Point`, which would be slow to build at every step.
    def after(
        card: int, seat: int, taken: int, placed: int, led: int, best: int, winner: int, low: int, high: int
    ) -> int:
        """The payment once `card` is played. It is exact only between `low` and `high`, and a bound outside them."""
        if not placed:
            led, best, winner = SUIT_OF[card.bit_length()], card, seat
        elif card > best if card & SUIT_OF[best.bit_length()] else card & trumps:
            best, winner = card, seat
        if placed < 3:
            mover, placed = (seat + 1) % 4, placed + 1
        else:
            mover, placed, taken = winner, 0, taken + is_bidder[winner]
            if payments[taken] == payments[taken + hands[seat].bit_count() - 1]:
                return payments[taken]

        hands[seat] ^= card
        legal = (placed and hands[mover] & led) or hands[mover]
        rivals = hands[mover - 1] | hands[mover - 2] | hands[mover - 3] | best
        for run in runs(legal, rivals) if legal & (legal - 1) else (legal,):
            payment = after(run & -run, mover, taken, placed, led, best, winner, low, high)
            if is_bidder[mover]:
                low = max(low, payment)
            else:
                high = min(high, payment)
            if low >= high:
                break
        hands[seat] ^= card
        return low if is_bidder[mover] else high

    return after(card, *point, min(payments), max(payments))
