"""Choosing the boards that a report can replay, and writing them as scripts, which load even from file://."""

import json
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from arena.errors import ArenaError
from arena.referee.records import BoardRecord
from arena.report.html.replays import Advice, board_data
from arena.report.html.survey import SMALL_RUN, Survey
from arena.results.plan import Plan
from arena.results.store import Results
from arena.rules import RulesError

MAX_BYTES = 3_000_000
"""A report has this much room for replays, besides those asked for. Notes can make a board ten times as large."""
INDEX = "replays/index.js"
_ORDINARY_BOARDS = 24
_BOARDS_IN_FILE = 20
_OPENING, _CLOSING = "arenaReplays([\n", "\n]);\n"

BoardKey = tuple[int, int]
"""A BoardKey is the number of a match, and the number of a board in that match."""
AllAdvice = Mapping[BoardKey, Mapping[int, Mapping[int, Advice]]]
"""AllAdvice holds the coaches' moves by board, then by rotation, then by move."""


def write_replays(
    folder: Path, plan: Plan, asked: Iterable[BoardRecord], preferred: Iterable[BoardRecord], advice: AllAdvice
) -> set[BoardKey]:
    """Write the replays of all of `asked`, and of as many of `preferred` as fit. Returns the boards written."""
    texts: dict[BoardKey, str] = {}
    room = MAX_BYTES
    for board in preferred:
        if (board.match, board.number) not in texts:
            text = _board_json(plan, board, advice)
            if (room := room - len(text)) < 0:
                break
            texts[board.match, board.number] = text
    texts |= {(board.match, board.number): _board_json(plan, board, advice) for board in asked}

    keys = sorted(texts)
    index = [{"match": match, "board": board, "file": at // _BOARDS_IN_FILE} for at, (match, board) in enumerate(keys)]
    (folder / INDEX).parent.mkdir()
    _write_script(folder / INDEX, map(_json, index))
    for file, start in enumerate(range(0, len(keys), _BOARDS_IN_FILE)):
        _write_script(folder / f"replays/{file}.js", (texts[key] for key in keys[start : start + _BOARDS_IN_FILE]))
    return set(keys)


def preferred_boards(survey: Survey, featured: Sequence[BoardRecord]) -> Iterator[BoardRecord]:
    """Yield the boards that are worth a replay, the most wanted first.

    The `featured` boards come first. Then come each entry's worst board, the board of each entry's first fault, each
    entry's second worst board, and so on. Last come the run's first boards: all of a small run, or else a few.
    `write_replays` takes boards in this order until one does not fit in `MAX_BYTES`.
    """
    profiles = survey.profiles.values()
    worst = [[each.board for each in rank if each] for rank in zip_longest(*(each.worst for each in profiles))]
    yield from featured
    yield from chain(*worst[:1])
    yield from (profile.first_fault.board for profile in profiles if profile.first_fault)
    yield from chain(*worst[1:])
    yield from survey.first_boards if survey.boards <= SMALL_RUN else survey.first_boards[:_ORDINARY_BOARDS]


def with_notes(script: Path, results: Results, entries: Container[str]) -> str:
    """Return the text of one of a report's replay scripts, with the notes of `entries` put back from `results`.

    A public report holds no notes. A site uses this to show a final's replays with the notes that a visitor may read.
    """
    plan, texts = results.plan, []
    items = script.read_text("ascii").removeprefix(_OPENING).removesuffix(_CLOSING)
    for shown in json.loads(f"[{items}]"):
        places = [place for place, name in enumerate(plan.names(shown["match"])) if name in entries]
        board = results.boards_from(shown["match"], shown["board"])[0]
        texts.append(_board_json(plan, board.with_notes_of(places, plan.rules), {}))
    return _script(texts)


def _board_json(plan: Plan, board: BoardRecord, advice: AllAdvice) -> str:
    try:
        return _json(board_data(board, plan.names(board.match), plan.rules, advice.get((board.match, board.number))))
    except (RulesError, IndexError) as error:
        raise ArenaError(f"match {board.match}, board {board.number} cannot be replayed: {error}") from None


def _json(value: object) -> str:
    # The output is all ASCII, so that it does not matter which character set a file host declares.
    return json.dumps(value, separators=(",", ":"))


def _write_script(path: Path, items: Iterable[str]) -> None:
    path.write_text(_script(items), encoding="ascii")


def _script(items: Iterable[str]) -> str:
    return _OPENING + ",\n".join(items) + _CLOSING
