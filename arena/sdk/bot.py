"""`Bot` is the class that a bot's author fills in."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from arena.rules import Call, Card, Rules, Suit, longest_suit, lowest_card
from arena.sdk.turn import FinishedDeal, Turn


class Game(NamedTuple):
    """A game is what holds for every deal that this process will see."""

    rules: Rules
    seconds_per_decision: float
    bank_seconds: float
    parameters: Mapping[str, str] = MappingProxyType({})
    """These come from [parameters] in bot.toml, and from any that follow the bot's name, as in `mine@solo=4.5`."""


class Bot:
    """A bot chooses moves. Override `bid`, `choose_trump` and `play`.

    Each of them returns one of `turn.legal`, or its text or id. Many boards are played at once, so one turn and the
    next are from different deals.
    """

    def start(self, game: Game) -> None:
        """Override this to get ready, as by loading a model. It is called once, before the clock runs."""

    def bid(self, turn: Turn[Call]) -> Call | str | int:
        """Return a call in the auction. By default, pass."""
        return Call.PASS

    def choose_trump(self, turn: Turn[Suit]) -> Suit | str | int:
        """Return the trump suit for an abundance. By default, choose the longest suit."""
        return longest_suit(turn.hand)

    def play(self, turn: Turn[Card]) -> Card | str | int:
        """Return a card to play. By default, play the lowest legal card."""
        return lowest_card(turn.legal)

    def bid_batch(self, turns: Sequence[Turn[Call]]) -> Sequence[Call | str | int]:
        """Override this instead of `bid` to take many turns at once, as a neural network would."""
        return [self.bid(turn) for turn in turns]

    def choose_trump_batch(self, turns: Sequence[Turn[Suit]]) -> Sequence[Suit | str | int]:
        """Override this instead of `choose_trump` to take many turns at once."""
        return [self.choose_trump(turn) for turn in turns]

    def play_batch(self, turns: Sequence[Turn[Card]]) -> Sequence[Card | str | int]:
        """Override this instead of `play` to take many turns at once."""
        return [self.play(turn) for turn in turns]

    def finished(self, deal: FinishedDeal) -> None:
        """Override this to be told how each deal ended."""
