"""Writing and reading a position's text form, which docs/library.md describes."""

from collections.abc import Iterable
from typing import NamedTuple

from arena.rules.cards import SUITS, Card, Seat
from arena.rules.errors import BadDeal
from arena.rules.variants import Rules

Hands = tuple[tuple[Card, ...], ...]

_HIDDEN = "-"


class Written(NamedTuple):
    """The parts of a position's text: the deal as it began, and the moves that have been made since."""

    dealer: Seat
    turned: Card
    hands: Hands
    moves: list[str]
    rules: Rules
    thrown_in: tuple[Hands, ...]

    def __str__(self) -> str:
        values = [f"{contract}={value}" for contract, value in self.rules.host_values.items()]
        parts = [
            f"{self.dealer} {self.turned}",
            _hands_text(self.hands),
            " ".join(self.moves),
            " ".join([*map(str, self.rules.variants), *values]),
            *map(_hands_text, self.thrown_in),
        ]
        return " | ".join(parts).rstrip(" |")

    @staticmethod
    def parse(text: str) -> "Written":
        """Split a position's text into its parts, without checking the moves. Raises a `RulesError`."""
        parts = [part.split() for part in text.split("|")]
        opening, hands, moves, rules, *thrown_in = parts + [[]] * (4 - len(parts))
        if len(opening) != 2:
            raise BadDeal('a deal\'s text begins with the dealer and the turned card, as in "W H3"')
        settings = [word.partition("=") for word in rules]
        if any(is_value and not (value.isdecimal() and len(value) < 9) for _, is_value, value in settings):
            raise BadDeal("a contract's value is a whole number, as in solo=2")
        variants = [name for name, is_value, _ in settings if not is_value]
        values = {name: int(value) for name, is_value, value in settings if is_value}
        dealer, turned = Seat.parse(opening[0]), Card.parse(opening[1])
        return Written(dealer, turned, _hands(hands), moves, Rules(variants, values), tuple(map(_hands, thrown_in)))


def _hands_text(hands: Iterable[Iterable[Card]]) -> str:
    return " ".join(_hand_text(sorted(hand, reverse=True)) for hand in hands)


def _hand_text(cards: list[Card]) -> str:
    holdings = ("".join(str(card)[1] for card in cards if card.suit is suit) for suit in SUITS)
    return ".".join(holdings) if cards else _HIDDEN


def _hands(words: list[str]) -> Hands:
    if len(words) != 4 or any(word != _HIDDEN and word.count(".") != 3 for word in words):
        raise BadDeal("a deal's text has four hands, each as spades.hearts.diamonds.clubs")
    return tuple(() if word == _HIDDEN else _hand(word) for word in words)


def _hand(word: str) -> tuple[Card, ...]:
    holdings = zip(SUITS, word.split("."), strict=True)
    return tuple(sorted(Card.parse(f"{suit}{rank}") for suit, ranks in holdings for rank in ranks))
