"""Plays as the networks in weights.npz say. train.py makes them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from features import features_of
from network import Policy

from arena.sdk import Bot, Game, Turn, serve
from arena.sdk.arrays import MOVES, observe


class Learned(Bot):
    def start(self, game: Game) -> None:
        self.policy = Policy.load(Path(__file__).with_name("weights.npz"))

    def choose_all(self, turns: Sequence[Turn[Any]]) -> list[Any]:
        features = features_of(*observe(turns), turns[0].rules)
        return [MOVES[action] for action in features.actions(self.policy.logits(features).argmax(axis=1))]

    def choose_one(self, turn: Turn[Any]) -> Any:
        return self.choose_all([turn])[0]

    bid_batch = choose_trump_batch = play_batch = choose_all
    bid = choose_trump = play = choose_one


if __name__ == "__main__":
    serve(Learned())
