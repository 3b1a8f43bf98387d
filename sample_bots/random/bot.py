"""Makes any legal move, each as likely as the next. It bids far too high, and loses heavily."""

from arena.sdk import Bot, Call, Card, Suit, Turn, serve


class RandomBot(Bot):
    def bid(self, turn: Turn[Call]) -> Call:
        return turn.rng.choice(turn.legal)

    def choose_trump(self, turn: Turn[Suit]) -> Suit:
        return turn.rng.choice(turn.legal)

    def play(self, turn: Turn[Card]) -> Card:
        return turn.rng.choice(turn.legal)


if __name__ == "__main__":
    serve(RandomBot())
