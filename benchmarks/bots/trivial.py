"""The least work that still plays all 13 tricks: eldest bids solo, and everyone plays the first legal card."""

from arena.sdk import Bot, Call, Card, Turn, serve


class Trivial(Bot):
    def bid(self, turn: Turn[Call]) -> Call:
        return Call.SOLO if Call.SOLO in turn.legal else Call.PASS

    def play(self, turn: Turn[Card]) -> Card:
        return turn.legal[0]


serve(Trivial())
