"""Sorting a bot's decisions into kinds, and saying in words how two moves at one turn differ."""

from typing import Literal, NamedTuple

from arena.rules import ACE, CALLS, PACK, SUITS, Call, Card, Deal, Move, Phase, Suit

DecisionKind = Literal["bidding", "opening_lead", "declaring", "defending"]
KINDS: tuple[DecisionKind, ...] = ("bidding", "opening_lead", "declaring", "defending")

_HIGH_RANK = 10
_CALL_WORDS = {Call.PASS: "passes", Call.PROP: "proposes", Call.COP: "cops"}


class Habit(NamedTuple):
    """A habit is what one bot does at a turn where another bot does something else, in words."""

    kind: DecisionKind
    own: str
    other: str
    setting: str = ""

    def words(self, other_bot: str) -> str:
        """Return the habit as a phrase, such as `passes where the coach bids solo`."""
        return f"{self.setting}{', ' if self.setting else ''}{self.own} where {other_bot} {self.other}"


def kind_of(deal: Deal) -> DecisionKind:
    """Return the kind of the decision that is to be made now. Naming trumps is part of the bidding."""
    if deal.phase is not Phase.PLAY:
        return "bidding"
    if not deal.played_ids:
        return "opening_lead"
    return "declaring" if deal.to_move in deal.bidders else "defending"


def move_named(deal: Deal, move: int) -> Move:
    """Return the call, suit or card that an id stands for at this point of the deal."""
    return (CALLS, SUITS, PACK)[deal.phase][move]


def habit_of(deal: Deal, own: int, other: int) -> Habit:
    """Describe how two moves at one turn differ, given their ids. It uses only what the seat to move can see."""
    if deal.phase is Phase.AUCTION:
        return Habit("bidding", *(_CALL_WORDS.get(CALLS[call], f"bids {CALLS[call]}") for call in (own, other)))
    if deal.phase is Phase.TRUMP_CHOICE:
        return Habit("bidding", *_contrast(_trump_words(deal, SUITS[own]), _trump_words(deal, SUITS[other])))
    assert deal.contract
    side = "as bidder" if deal.to_move in deal.bidders else "as defender"
    first, second = PACK[own], PACK[other]
    words = _card_words(deal, first), _card_words(deal, second)
    if words[0] == words[1]:
        contrast = "a higher one" if second > first else "a lower one"
        words = words[0], f"chooses {contrast if first.suit is second.suit else 'another suit'}"
    return Habit(kind_of(deal), *words, f"{side} at misere" if deal.contract.is_misere else side)


def _contrast(own: str, other: str) -> tuple[str, str]:
    return own, "names another" if own == other else other


def _trump_words(deal: Deal, suit: Suit) -> str:
    lengths = [sum(card.suit is each for card in deal.hand(deal.bidders[0])) for each in SUITS]
    return f"names {'its longest' if lengths[suit] == max(lengths) else 'a shorter'} suit as trumps"


def _card_words(deal: Deal, card: Card) -> str:
    view = deal.view()
    if not (trick := view.current_trick):
        if card.suit is view.trump:
            return "leads a trump"
        above = {Card.of(card.suit, rank) for rank in range(card.rank + 1, ACE + 1)}
        if above <= {*view.played, *view.hand}:
            return "leads a master"
        return "leads a high card" if card.rank >= _HIGH_RANK else "leads a low card"
    winner, best = trick.winning
    if not card.beats(best, view.trump):
        return "plays under" if card.suit is trick.led else "discards"
    if winner in view.partners:
        return "overtakes its partner" if card.suit is trick.led else "trumps its partner"
    return "heads the trick" if card.suit is trick.led else "trumps"
