"""This module plays a match with the referee's own loop and messages, but without processes, sandbox or clock."""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import NamedTuple

from arena.bots.bundled import HOUSE_BOT
from arena.errors import InputError
from arena.referee.boards import ROTATIONS, board_key, new_seed
from arena.referee.live_deal import Board
from arena.referee.player import Player
from arena.referee.records import BoardRecord
from arena.referee.rotations import play_rotations
from arena.rules import STANDARD, Deal, Rules
from arena.sdk import Bot
from arena.training.in_process import in_process_player
from arena.training.loading import load_unstarted

Entrant = Bot | Callable[[], Bot] | str | PathLike[str]

_BOARDS_AT_ONCE = 2048


class Played(NamedTuple):
    """This is one deal of a match that was played in this process."""

    board: int
    rotation: int
    seated: tuple[int, ...]
    """These are the indices of the bots that sat at N, E, S and W."""
    scores: tuple[int, ...]
    """These are each bot's chips less any fine, in the order in which the bots were given."""
    deal: Deal
    """This is the deal as it ended. Where there were goulashes, it is the last of them."""


def play(bots: Sequence[Entrant], deals: int, seed: str | None = None, rules: Rules = STANDARD) -> list[Played]:
    """Play a match as `arena match` would with this seed, with steady in any empty seats.

    An instance of `Bot` plays every rotation. From a class, a function, a bundled name or a path, a new one is made for
    each. As over the wire, an exception is printed, the substitute makes that move, and the bot is fined.
    """
    if len(bots) > 4 or deals < ROTATIONS or deals % ROTATIONS:
        raise InputError("a match has up to four bots, and a multiple of four deals")
    entrants = dict(zip("0123", [*bots, *[HOUSE_BOT] * 4], strict=False))
    seed = new_seed() if seed is None else str(seed)

    def new_player(name: str) -> Player:
        bot = entrants[name]
        if not isinstance(bot, Bot):
            bot = bot() if callable(bot) else load_unstarted(bot)
        return in_process_player(bot, rules)

    played: list[Played] = []
    numbers = range(deals // ROTATIONS)
    for first in numbers[::_BOARDS_AT_ONCE]:
        boards = [
            Board(0, number, board_key(seed, 0, number), tuple(entrants))
            for number in numbers[first : first + _BOARDS_AT_ONCE]
        ]
        for record in play_rotations(boards, rules, new_player, None, lambda deals: None):
            played += [_played(record, rotation, rules) for rotation in range(ROTATIONS)]
    return played


def _played(record: BoardRecord, rotation: int, rules: Rules) -> Played:
    seated = record.places(rotation)
    scores = tuple(record.deals[rotation].score(seated.index(place)) for place in range(4))
    return Played(record.number, rotation, seated, scores, record.replay(rotation, rules)[-1])
