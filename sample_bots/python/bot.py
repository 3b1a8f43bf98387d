"""A simple player to improve on.

The referee plays many boards at once, so one turn and the next are from different deals. Keep nothing between turns:
each one carries all that your seat may know, including every card played so far.
"""

from arena.rules import ACE, QUEEN, SUITS, lowest_card
from arena.sdk import Bot, Call, Card, Game, Suit, Turn, serve


def length(hand: tuple[Card, ...], suit: Suit) -> int:
    return sum(card.suit == suit for card in hand)


def strength(hand: tuple[Card, ...], trump: Suit) -> int:
    """Roughly the tricks that a hand will take: its queens, kings and aces, and its trumps beyond the third."""
    return sum(card.rank >= QUEEN for card in hand) + max(0, length(hand, trump) - 3)


def is_master(card: Card, turn: Turn[Card]) -> bool:
    """Counts cards: whether every higher card of the suit has been played, or is in this hand."""
    seen = {*turn.played, *turn.hand}
    return all(Card.of(card.suit, rank) in seen for rank in range(card.rank + 1, ACE + 1))


class Starter(Bot):
    solo_tricks = 7.0

    def start(self, game: Game) -> None:
        # bot.toml sets this parameter. Try another value with `arena compare .@solo=6 .`, or many with `arena tune`.
        self.solo_tricks = float(game.parameters.get("solo", self.solo_tricks))

    def bid(self, turn: Turn[Call]) -> Call:
        tricks = strength(turn.hand, turn.turned.suit)
        wishes = [
            (Call.ABUNDANCE, max(strength(turn.hand, suit) for suit in SUITS) >= 10),
            (Call.MISERE, all(card.rank <= 9 for card in turn.hand)),
            (Call.SOLO, tricks >= self.solo_tricks),
            (Call.COP, tricks >= 4),
            (Call.PROP, tricks >= 5),
        ]
        return next((call for call, is_wanted in wishes if is_wanted and call in turn.legal), Call.PASS)

    def choose_trump(self, turn: Turn[Suit]) -> Suit:
        return max(turn.legal, key=lambda suit: length(turn.hand, suit))

    def play(self, turn: Turn[Card]) -> Card:
        if turn.contract and turn.contract.is_misere:
            return lowest_card(turn.legal)
        if not turn.current_trick:
            return lowest_card([card for card in turn.legal if is_master(card, turn)] or turn.legal)
        winner, best = turn.current_trick.winning
        if winner in turn.partners:
            return lowest_card(turn.legal)
        return lowest_card([card for card in turn.legal if card.beats(best, turn.trump)] or turn.legal)


if __name__ == "__main__":
    serve(Starter())
