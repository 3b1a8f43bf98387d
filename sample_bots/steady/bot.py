"""Bids what its hand is worth and plays by rules of thumb, with no search and no chance. The yardstick for others."""

import bidding
import misere_play
import trick_play
from valuation import best_trumps

from arena.sdk import Bot, Call, Card, Game, Suit, Turn, serve


class Steady(Bot):
    needs = bidding.Needs()

    def start(self, game: Game) -> None:
        self.needs = bidding.Needs(**{name: float(value) for name, value in game.parameters.items()})

    def bid(self, turn: Turn[Call]) -> Call:
        return bidding.choose_call(turn, self.needs)

    def choose_trump(self, turn: Turn[Suit]) -> Suit:
        return best_trumps(turn.hand)

    def play(self, turn: Turn[Card]) -> Card:
        if turn.contract and turn.contract.is_misere:
            return misere_play.choose_card(turn)
        return trick_play.choose_card(turn)


if __name__ == "__main__":
    serve(Steady())
