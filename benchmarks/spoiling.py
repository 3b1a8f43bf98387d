"""What a spoiler buys its friend by overcalling every contract but the friend's. Each deal is really played."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from arena.rules import STANDARD, Call
from arena.sdk import Turn
from benchmarks.played_boards import USUAL, Altered, PlayedBoards, board_scores
from benchmarks.real_fields import Entrant, RealField, Row, row_of
from benchmarks.rivals import Arena, fit_of, load_release, round_robin

FRIEND, SPOILER, BOTS = 1, 6, 7
_STEADY = USUAL.programs[0]
_bids_of_friend: set[object] = set()
"""How the spoiler knows its friend's bids. Real bots would have to signal."""


class _Friend(Altered):
    def __init__(self) -> None:
        super().__init__(_STEADY, STANDARD)
        _bids_of_friend.clear()

    def bid_batch(self, turns: Sequence[Turn[Call]]) -> Sequence[Any]:
        calls = super().bid_batch(turns)
        _bids_of_friend.update(
            (turn.turned, *turn.calls, (turn.seat, call)) for turn, call in zip(turns, calls, strict=True)
        )
        return calls


class _Spoiler(Altered):
    def __init__(self) -> None:
        super().__init__(_STEADY, STANDARD)
        _bids_of_friend.clear()

    def bid_batch(self, turns: Sequence[Turn[Call]]) -> Sequence[Any]:
        return [self._call(turn) for turn in turns]

    @staticmethod
    def _call(turn: Turn[Call]) -> Call:
        bids = [
            (turn.turned, *turn.calls[: at + 1]) for at, (_, call) in enumerate(turn.calls) if call is not Call.PASS
        ]
        overcalls = [call for call in turn.legal if call.value >= Call.SOLO.value]
        return overcalls[0] if bids and overcalls and bids[-1] not in _bids_of_friend else Call.PASS


class _Field(RealField):
    """Six copies of steady, and the spoiler. Copies score nothing against each other, so their tables need no play."""

    def play(self, table: Sequence[int], boards: int, rng: np.random.Generator) -> Row:
        if SPOILER not in table:
            return row_of(table, np.zeros((boards, 4), int))
        bots: list[Any] = [{FRIEND: _Friend, SPOILER: _Spoiler}.get(entry, "steady") for entry in table]
        return row_of(table, board_scores(bots, boards, str(rng.random()), STANDARD).astype(int))


@click.command()
@click.argument("checkout", metavar="RELEASE", type=click.Path(exists=True, path_type=Path))
@click.option("--runs", default=4, show_default=True)
def main(checkout: Path, runs: int) -> None:
    release = load_release(checkout)
    field, rng = _Field(PlayedBoards(USUAL), [Entrant(0)] * BOTS), np.random.default_rng(0)
    played = [round_robin(field, rng) for _ in range(runs)]
    tables = {
        "in a round-robin of 0.2.0": [[row.rating for row in fit_of(field, rows, release).rows] for rows in played],
        "in a round-robin": [[row.rating for row in fit_of(field, rows).rows] for rows in played],
        "in a league": [Arena(field, seed, False).play_until(20_000).ratings() for seed in range(runs)],
        "on a ladder": [Arena(field, seed, True).play_until(20_000).ratings() for seed in range(runs)],
    }
    for name, table in tables.items():
        ratings = np.array(table, float)
        gains = ratings[:, FRIEND] - np.delete(ratings, [FRIEND, SPOILER], axis=1).mean(axis=1)
        spoiler = (ratings[:, SPOILER] - ratings[:, 0]).mean()
        print(f"{name}: the friend gains {gains.mean():+.1f}, and the spoiler is {-spoiler:.0f} behind")


if __name__ == "__main__":
    main()
