"""The class that a bot's author fills in."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from arena.rules import Call, Card, Rules, Suit, longest_suit, lowest_card
from arena.sdk.turn import FinishedDeal, Turn


class Game(NamedTuple):
    """What holds for every deal that this process will see."""

    rules: Rules
    seconds_per_decision: float
    bank_seconds: float
    parameters: Mapping[str, str] = MappingProxyType({})
    """Those under [parameters] in bot.toml, and any that follow the bot's name, as in `mine@solo=4.5`."""


class Bot:
    """Override `bid`, `choose_trump` and `play`. Each returns one of `turn.legal`, or its text or id.

    Many boards are played at once, so one turn and the next are from different deals.
    """

    def start(self, game: Game) -> None:
        """Called once, before the clock runs."""

    def bid(self, turn: Turn[Call]) -> Call | str | int:
        return Call.PASS

    def choose_trump(self, turn: Turn[Suit]) -> Suit | str | int:
        return longest_suit(turn.hand)

    def play(self, turn: Turn[Card]) -> Card | str | int:
        return lowest_card(turn.legal)

    def bid_batch(self, turns: Sequence[Turn[Call]]) -> Sequence[Call | str | int]:
        """Override this instead of `bid` to take many turns at once, as a neural network would."""
        return [self.bid(turn) for turn in turns]

    def choose_trump_batch(self, turns: Sequence[Turn[Suit]]) -> Sequence[Suit | str | int]:
        return [self.choose_trump(turn) for turn in turns]

    def play_batch(self, turns: Sequence[Turn[Card]]) -> Sequence[Card | str | int]:
        return [self.play(turn) for turn in turns]

    def finished(self, deal: FinishedDeal) -> None:
        """Override this to be told how each deal ended."""
