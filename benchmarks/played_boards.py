"""Boards that real bots have played at every table of four, from which simulated matches are drawn.

Playing them takes some minutes, so they are kept in results/ for the next run.
"""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.bots.bundled import shipped
from arena.rules import STANDARD, Call, Rules
from arena.sdk import Bot, Turn
from arena.training import load, play
from arena.training.loading import at_home

KIT = str(shipped("sample_bots") / "python")
_BOARDS = 480


class Program(NamedTuple):
    """A bundled bot, and the ways in which it is made worse."""

    name: str
    bot: str = "steady"
    random_cards: float = 0
    random_calls: float = 0
    always: str = ""
    """The call that it makes whenever it may, or "highest". Otherwise it passes."""
    is_sound: bool = True
    boards: int = _BOARDS
    """The most that are played at any of its tables. Few will do for a bot that is far from all others."""


class Cast(NamedTuple):
    """Some programs, and the rules that they play by. The first is steady, and the last throws its chips away."""

    name: str
    programs: tuple[Program, ...]
    rules: Rules = STANDARD


_WILD = Program("wild", always="highest", is_sound=False, boards=48)
USUAL = Cast(
    "usual",
    (
        Program("steady"),
        Program("learned", "learned"),
        Program("kit", KIT),
        Program("eager", "steady@cop=2.1,prop=2.1"),
        Program("solo 4", "steady@solo=4"),
        *(Program(f"{share:.0%} of cards", random_cards=share) for share in (0.06, 0.12, 0.2)),
        Program("random", "random", is_sound=False, boards=48),
        Program("passes", always="pass", is_sound=False),
        Program("solos", always="solo", is_sound=False, boards=120),
        Program("15% of calls", random_calls=0.15, is_sound=False, boards=120),
        _WILD,
    ),
)
ASIDE = Cast(
    "aside",
    (
        Program("steady"),
        Program("learned, 10% of cards", "learned", random_cards=0.1),
        Program("bold kit", f"{KIT}@solo=5", is_sound=False),
        Program("shy", "steady@solo=5.5,cop=3.4,misere=0"),
        Program("eager, 8% of cards", "steady@cop=2.4,prop=2.5,abundance=7.5", random_cards=0.08),
        Program("30% of cards", random_cards=0.3),
        Program("kit, 4% of calls", KIT, random_calls=0.04, is_sound=False, boards=240),
        Program("miseres", always="misere", is_sound=False, boards=48),
        _WILD,
    ),
    Rules(["overtricks"]),
)
"""No method was tuned on these."""


class Altered(Bot):
    """A bot that plays as a `Program` says."""

    def __init__(self, program: Program, rules: Rules) -> None:
        self._program, self._bot = program, load(program.bot, rules)

    def bid_batch(self, turns: Sequence[Turn[Call]]) -> Sequence[Any]:
        if (always := self._program.always) == "highest":
            return [turn.legal[-1] for turn in turns]
        if always:
            return [always if Call.parse(always) in turn.legal else "pass" for turn in turns]
        return self._moves("bid_batch", turns, self._program.random_calls)

    def choose_trump_batch(self, turns: Sequence[Turn[Any]]) -> Sequence[Any]:
        return self._moves("choose_trump_batch", turns, 0)

    def play_batch(self, turns: Sequence[Turn[Any]]) -> Sequence[Any]:
        return self._moves("play_batch", turns, self._program.random_cards)

    def _moves(self, method: str, turns: Sequence[Turn[Any]], random_share: float) -> list[Any]:
        with at_home(self._bot):
            moves = getattr(self._bot, method)(turns)
        return [
            turn.rng.choice(turn.legal) if turn.seed % 1000 < 1000 * random_share else move
            for turn, move in zip(turns, moves, strict=True)
        ]


@cache
def bot_of(program: Program, rules: Rules) -> Bot:
    return Altered(program, rules)


def board_scores(bots: Sequence[Bot], boards: int, seed: str, rules: Rules) -> NDArray[np.int16]:
    """Each bot's chips on each board, over its four rotations."""
    scores = np.array([deal.scores for deal in play(bots, 4 * boards, seed, rules)], np.int16)
    return np.asarray(scores.reshape(boards, 4, 4).sum(axis=1, dtype=np.int16))


def _play_table(cast: Cast, table: tuple[int, ...]) -> NDArray[np.int16]:
    """If a table plays fewer boards than the others, they are repeated to make up the number."""
    programs = [cast.programs[index] for index in table]
    boards = min(program.boards for program in programs)
    scores = board_scores([bot_of(program, cast.rules) for program in programs], boards, str(table), cast.rules)
    return np.tile(scores, (_BOARDS // boards, 1))


class PlayedBoards:
    """The boards of every table that a cast can make, with any program in any number of its seats."""

    def __init__(self, cast: Cast) -> None:
        self.cast = cast
        tables = list(combinations_with_replacement(range(len(cast.programs)), 4))
        path = Path("results", f"boards-{cast.name}.npy")
        if not path.exists():
            print(f"Playing {len(tables):,} tables, to keep in {path}")
            with ProcessPoolExecutor() as pool:
                played = list(pool.map(partial(_play_table, cast), tables, chunksize=4))
            path.parent.mkdir(exist_ok=True)
            np.save(path, played)
        self._scores = np.load(path).astype(np.int64)
        self._table_numbers = np.zeros((len(cast.programs),) * 4, int)
        self._table_numbers[tuple(np.transpose(tables))] = range(len(tables))

    def draw(self, programs: NDArray[np.int64], rng: np.random.Generator) -> NDArray[np.int64]:
        """The chips of one board for each row of four programs."""
        # Copies of one program take its seats in any order.
        order = np.argsort(programs + rng.random(programs.shape), axis=1)
        tables = self._table_numbers[tuple(np.take_along_axis(programs, order, axis=1).T)]
        scores = self._scores[tables, rng.integers(_BOARDS, size=len(programs))]
        return np.take_along_axis(scores, order.argsort(axis=1), axis=1)
