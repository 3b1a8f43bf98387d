"""Play in misère and open misère: the bidder ducks, and the defenders try to leave it on top."""

from position import Holding, Position, by_suit
from valuation import danger

from arena.sdk import Card, Turn

SAFE_LEAD_UNDER = 3
"""The bidder dares to lead a card when the others hold no more than this many below it."""
EASY_DUCK_UNDER = 4
"""A hidden hand is taken to be able to duck a card when the others hold this many below it."""
SHORTNESS_WEIGHT = 3
"""In a defender's lead, one card fewer in the suit is worth a lead that is this many places higher."""


def choose_card(turn: Turn[Card]) -> Card:
    position = Position(turn)
    if position.is_bidder:
        return _escape(position)
    shown = by_suit(turn.open_hand) if turn.open_hand else None
    if not position.trick:
        return _lead_at_open_hand(position, shown) if shown else _lead_at_hidden_hand(position)
    if position.mine[position.trick[0].suit]:
        return _follow_as_defender(position, shown)
    return _discard_as_defender(position, shown)


def _duck(holding: Holding, card: Card) -> Card | None:
    """The highest card that goes under `card`."""
    return max([mine for mine in holding if mine < card], default=None)


def _escape(position: Position) -> Card:
    if not position.trick:
        return _first_lead(position)
    if holding := position.mine[position.trick[0].suit]:
        return _duck(holding, position.winning()[0]) or holding[0]

    def urgency(holding: Holding) -> tuple[float, int]:
        return danger(holding, position.out[holding[0].suit]) / len(holding), holding[-1].rank

    return max(position.holdings, key=urgency)[-1]


def _first_lead(position: Position) -> Card:
    """Be rid of the worst card that one of three opponents is all but sure to have to beat."""

    def merit(card: Card) -> tuple[bool, float, int]:
        holding, out = position.mine[card.suit], position.out[card.suit]
        if position.is_master(card) or position.out_below(card) > SAFE_LEAD_UNDER:
            return False, -position.out_below(card), position.out_above(card)
        return True, danger(holding, out) - danger([mine for mine in holding if mine is not card], out), -len(holding)

    return max(position.legal, key=merit)


def _lead_at_hidden_hand(position: Position) -> Card:
    """Lead low in a suit that the bidder may hold, and a short one, to make room for discards."""

    def appeal(holding: Holding) -> tuple[bool, int]:
        suit = holding[0].suit
        cost = position.out_below(holding[0]) + SHORTNESS_WEIGHT * len(holding)
        return position.may_hold(position.bidders[0], suit), -cost

    return max(position.holdings, key=appeal)[0]


def _lead_at_open_hand(position: Position, shown: list[Holding]) -> Card:
    def appeal(holding: Holding) -> tuple[bool, bool, float, int]:
        suit = holding[0].suit
        theirs = shown[suit]
        if not theirs:
            return False, False, 0, 0
        defenders = sorted([card for card in (*holding, *position.out[suit]) if card not in theirs])
        return holding[0] < theirs[0], True, danger(theirs, defenders), -len(holding)

    holding = max(position.holdings, key=appeal)
    theirs = shown[holding[0].suit]
    return (_duck(holding, theirs[0]) or holding[-1]) if theirs else holding[0]


def _follow_as_defender(position: Position, shown: list[Holding] | None) -> Card:
    """Stay under the bidder while it may take the trick, and otherwise be rid of a high card."""
    bidder, (best, winner) = position.bidders[0], position.winning()
    holding = position.mine[best.suit]
    if winner is bidder:
        return _duck(holding, best) or holding[-1]
    if bidder not in position.still_to_play or not position.may_hold(bidder, best.suit):
        return holding[-1]
    if shown is None:
        if position.out_below(best) >= EASY_DUCK_UNDER:
            return holding[-1]
        return _duck(holding, best) or holding[0]
    theirs = shown[best.suit]
    return (_duck(holding, theirs[0]) if theirs and theirs[0] > best else None) or holding[-1]


def _discard_as_defender(position: Position, shown: list[Holding] | None) -> Card:
    """Throw high cards from the suits in which the bidder may yet be caught."""

    def urgency(holding: Holding) -> tuple[bool, int]:
        suit = holding[0].suit
        bidder_holds = bool(shown[suit]) if shown else position.may_hold(position.bidders[0], suit)
        return bidder_holds, holding[-1].rank - len(holding)

    return max(position.holdings, key=urgency)[-1]
