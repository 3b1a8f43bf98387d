"""This module reads recorded deals as observations and moves, for a network to imitate."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.errors import InputError
from arena.referee.records import DealRecord
from arena.results.export import replayed
from arena.results.recorded import recorded_lines
from arena.results.store import Results
from arena.rules import Deal
from arena.rules.arrays import Deals
from arena.rules.observations import FIRST_ACTION, Numbers
from arena.spelling import unknown


class Examples(NamedTuple):
    """Examples are four arrays, each with a row for each decision."""

    observations: Numbers
    masks: Numbers
    actions: Numbers
    chips: Numbers
    """These are the chips that the seat that moved went on to collect."""


class _Played(NamedTuple):
    deal: Deal
    seated: Sequence[str]
    substituted: list[int]
    """These are the indices of the moves that no bot made."""
    chips: Sequence[int]


def read_examples(path: str | PathLike[str], player: str | None = None, deals: int = 2048) -> Iterator[Examples]:
    """Yield the decisions in a results folder or a file of export lines, for that many `deals` at a time.

    If `player` names an entry, only its decisions are given. Forced moves and the substitute's moves are left out.
    """
    names: set[str] = set()
    for _, alike in groupby(_played(Path(path)), lambda each: each.deal.rules):
        while batch := list(islice(alike, deals)):
            names.update(name for each in batch for name in each.seated)
            if theirs := [each for each in batch if player is None or player in each.seated]:
                yield _examples(theirs, player)
    if player is not None and names and player not in names:
        raise InputError(unknown("entry", player, sorted(names)))


def _played(path: Path) -> Iterator[_Played]:
    for deals, seated, record in _rotations(path):
        first = 0
        for deal in deals:
            moves = range(first, first + len(deal.move_ids))
            first = moves.stop
            faults = [fault.move - moves.start for fault in record.faults if fault.substituted and fault.move in moves]
            yield _Played(deal, seated, faults, record.chips)


def _rotations(path: Path) -> Iterator[tuple[list[Deal], Sequence[str], DealRecord]]:
    """Yield each recorded rotation as its deal and any goulashes, the entries at N, E, S and W, and its record."""
    if path.is_file():
        for (board, _, seated, record), settings in recorded_lines(path):
            yield board.cards.replay(board.number, settings.rules, record.moves), seated, record
        return
    with Results(path) as results:
        for each in results.boards():
            names = results.plan.names(each.match)
            for rotation, record in enumerate(each.deals):
                yield replayed(results.rules, each, rotation), [names[at] for at in each.places(rotation)], record


def _examples(played: Sequence[_Played], player: str | None) -> Examples:
    """Replay the deals side by side as arrays, and keep what the wanted seats saw and did at each move."""
    deals, records = Deals.of([each.deal for each in played]), [each.deal.move_ids for each in played]
    lengths = np.array([len(record) for record in records])
    moves = np.array([list(record.ljust(lengths.max())) for record in records])
    is_own = np.ones(moves.shape, bool)
    for number, each in enumerate(played):
        is_own[number, each.substituted] = False
    is_wanted = np.array([[player in (None, name) for name in each.seated] for each in played])
    chips, steps = np.array([each.chips for each in played]), []
    for index in range(lengths.max()):
        which = np.flatnonzero(lengths > index)
        actions, seats = moves[which, index] + FIRST_ACTION[deals.phase[which]], deals.to_move[which]
        sights = deals.sights(which)
        masks = sights.masks()
        kept = is_own[which, index] & is_wanted[which, seats] & (masks.sum(axis=1) > 1)
        steps.append((sights.observations()[kept], masks[kept], actions[kept], chips[which, seats][kept]))
        deals.apply(which, actions)
    return Examples(*map(np.concatenate, zip(*steps, strict=True)))
