"""Deals written out by hand, for testing what a bot does in them."""

from arena.rules import PACK, SEATS, STANDARD, Card, Deal, Seat, Suit


def position(moves, rules=STANDARD, **written):
    """W deals and turns a heart. Hands are spades.hearts.diamonds.clubs, and the other seats share what is left."""
    hands = {
        Seat[seat]: [Card[suit + rank] for suit, ranks in zip("SHDC", text.split("."), strict=True) for rank in ranks]
        for seat, text in written.items()
    }
    rest = [card for card in PACK if not any(card in hand for hand in hands.values())]
    others = [seat for seat in SEATS if seat not in hands]
    hands |= {seat: rest[start :: len(others)] for start, seat in enumerate(others)}
    turned = next(card for card in hands[Seat.W] if card.suit is Suit.HEARTS)
    deal = Deal([hands[seat] for seat in SEATS], Seat.W, turned, rules)
    for move in moves.split():
        deal.apply(move)
    return deal
