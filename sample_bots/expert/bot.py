"""Imagines the hidden hands, tries each move on every layout that it imagines, and makes the one that pays best.

Start with `card_choice` and `call_choice`. Both draw layouts from `guessing` and play them out with `playout`.
Work is counted in layouts and playouts, never in seconds, and all chance comes from `turn.rng`, so a run repeats.
"""

from call_choice import best_call, best_trumps
from card_choice import best_card

from arena.sdk import Bot, Call, Card, Suit, Turn, serve


class Expert(Bot):
    def bid(self, turn: Turn[Call]) -> Call:
        return best_call(turn)

    def choose_trump(self, turn: Turn[Suit]) -> Suit:
        return best_trumps(turn)

    def play(self, turn: Turn[Card]) -> Card:
        return best_card(turn)


if __name__ == "__main__":
    serve(Expert())
