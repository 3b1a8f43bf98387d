"""Play to take tricks, as bidder, partner or defender: every contract but the misères."""

from collections.abc import Sequence

from position import Holding, Position

from arena.sdk import Card, Turn

# With this many trumps, a bidder leads them even without the master.
DRAWING_TRUMPS_ALONE = 5
DRAWING_TRUMPS_AS_PARTNER = 4


def choose_card(turn: Turn[Card]) -> Card:
    position = Position(turn)
    return _follow(position) if position.trick else _lead(position)


def _lead(position: Position) -> Card:
    trumps = position.mine[position.trump] if position.trump else []
    plain = [holding for holding in position.holdings if holding is not trumps]
    if not plain or (trumps and _should_draw_trumps(position, trumps)):
        return _card_to_lead(position, trumps)
    return _card_to_lead(position, max(plain, key=lambda holding: _appeal(position, holding)))


def _should_draw_trumps(position: Position, trumps: Holding) -> bool:
    suit = trumps[0].suit
    if not position.is_bidder or not any(position.may_hold(seat, suit) for seat in position.opponents):
        return False
    enough = DRAWING_TRUMPS_AS_PARTNER if position.partners else DRAWING_TRUMPS_ALONE
    return position.is_master(trumps[-1]) or len(trumps) >= min(enough, len(position.out[suit]))


def _appeal(position: Position, holding: Holding) -> tuple[bool, bool, bool, bool, int]:
    """Orders the plain suits for a lead. Each item counts for more than all that follow it."""
    suit = holding[0].suit
    return (
        not any(position.may_trump(seat, suit) for seat in position.opponents),
        position.is_master(holding[-1]),
        any(position.may_trump(seat, suit) for seat in position.partners),
        _heads_sequence(position, holding),
        len(holding),
    )


def _heads_sequence(position: Position, holding: Holding) -> bool:
    """Whether the top two cards are equals, and high enough to force out the masters."""
    return len(holding) > 1 and position.out_above(holding[-2]) == position.out_above(holding[-1]) <= 2


def _card_to_lead(position: Position, holding: Holding) -> Card:
    return holding[-1] if position.is_master(holding[-1]) or _heads_sequence(position, holding) else holding[0]


def _follow(position: Position) -> Card:
    best, winner = position.winning()
    led = position.trick[0].suit
    threats = [seat for seat in position.still_to_play if seat in position.opponents]

    def holds(card: Card) -> bool:
        """Whether `card` should still be winning when the opponents have played."""
        if card.suit is not led:
            return position.is_master(card) or not any(position.may_trump(seat, led) for seat in threats)
        if any(position.may_trump(seat, led) for seat in threats):
            return False
        return position.is_master(card) or not any(position.may_hold(seat, led) for seat in threats)

    winners = [card for card in position.legal if card.beats(best, position.trump)]
    if not winners or (winner in position.partners and holds(best)):
        return _least_useful(position, position.legal)
    for card in winners:
        if holds(card):
            return card
    if winners[0].suit is not led:
        return winners[0]
    if any(position.may_trump(seat, led) for seat in threats):
        return position.legal[0] if winner in position.partners else winners[0]
    if position.still_to_play[-1] in position.partners:
        return position.legal[0]
    # Third hand high, with the lowest of equals, and never over a partner's card that is as good.
    above = position.out_above(winners[-1])
    if winner in position.partners and position.out_above(best) == above:
        return position.legal[0]
    return next(card for card in winners if position.out_above(card) == above)


def _least_useful(position: Position, cards: Sequence[Card]) -> Card:
    """Keep trumps, then masters, then the guards of a card that may become one."""

    def use(holding: Holding) -> tuple[bool, bool, bool, int]:
        low = holding[0]
        is_guard = len(holding) == position.out_above(holding[-1]) + 1
        return low.suit is position.trump, position.is_master(low), is_guard, low.rank

    return min([holding for holding in position.holdings if holding[0] in cards], key=use)[0]
