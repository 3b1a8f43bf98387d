"""Plays as trivial.py does, after using half of its CPU time on every decision."""

import time

from arena.sdk import Bot, Call, Card, Game, Turn, serve


class HalfClock(Bot):
    def start(self, game: Game) -> None:
        self._seconds = game.seconds_per_decision / 2

    def _think(self) -> None:
        until = time.process_time() + self._seconds
        while time.process_time() < until:
            pass

    def bid(self, turn: Turn[Call]) -> Call:
        self._think()
        return Call.SOLO if Call.SOLO in turn.legal else Call.PASS

    def play(self, turn: Turn[Card]) -> Card:
        self._think()
        return turn.legal[0]


serve(HalfClock())
