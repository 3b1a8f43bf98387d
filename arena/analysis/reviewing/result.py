"""What a review finds, and how it is kept in the results folder.

Losses and gains are in chips per 100 deals, and `low` and `high` are the ends of their intervals. A habit is one way of
differing from the coach, as `arena/results/habits.py` defines.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import TypeAdapter

from arena.errors import ArenaError
from arena.files import read_json_text, replace_file, writing
from arena.results.habits import DecisionKind

_FOLDER = "reviews"


@dataclass(frozen=True)
class ContractLoss:
    """A ContractLoss is the part of a `KindLoss` that came in deals with one contract, and the bot in one role."""

    contract: str | None
    """This is None for deals that were thrown in."""
    role: Literal["bidder", "defender"] | None
    decisions: int
    loss: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class KindLoss:
    """A KindLoss is what one kind of decision gives away. `decisions` counts those in which the coach differs."""

    kind: DecisionKind
    decisions: int
    loss: float | None
    low: float | None
    high: float | None
    contracts: list[ContractLoss]


@dataclass(frozen=True)
class Confirmation:
    """A Confirmation is the bot's gain on fresh boards from making the coach's move once a deal, and playing on."""

    verdict: Literal["confirmed", "refuted", "unsure"]
    gain: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class HabitLoss:
    """A HabitLoss is what one habit gives away. Its `confirmation` is None if the advice was not tried."""

    kind: DecisionKind
    habit: str
    decisions: int
    loss: float | None
    low: float | None
    high: float | None
    confirmation: Confirmation | None


@dataclass(frozen=True)
class Decision:
    """A Decision is one costly move, shown as an example of a habit, with the `command` that replays it."""

    habit: str
    match: int
    board: int
    rotation: int
    move: int
    seat: str
    hand: str
    turned: str
    chosen: str
    advised: str
    loss: int
    """This loss is in chips, for the one deal."""
    command: str


@dataclass(frozen=True)
class Review:
    """A Review is all that was found about the entry `name`. `arena review` prints it."""

    loss: float | None
    low: float | None
    high: float | None
    kinds: list[KindLoss]
    """The largest loss comes first. The kinds add up to `loss`, and so do the `habits`."""
    habits: list[HabitLoss]
    """The habits whose advice was confirmed come first."""
    decisions: list[Decision]
    name: str
    coach: str
    deals: int
    deals_in_run: int
    fresh_deals: int
    fines: float
    """The bot paid these fines per 100 deals, counting deals that were left out. They are no part of `loss`."""
    stand_ins: str | None
    """This says why the boards were played again against stand-ins, and is None if they were not."""
    folder: str
    """This is the results folder that holds the reviewed deals."""
    deals_left_out: int = 0
    """This many deals were looked at but are not among `deals`, since a bot failed in them."""
    faults: dict[str, int] = field(default_factory=dict)
    """This has the number of those deals in which each bot failed."""
    fresh_deals_left_out: int = 0
    fresh_faults: dict[str, int] = field(default_factory=dict)
    """This and `fresh_deals_left_out` are the same counts for the fresh deals on which the advice was tried."""


class MarkedMove(NamedTuple):
    """A MarkedMove is a move beside which the replay viewer shows the coach's choice, and the chips lost."""

    match: int
    board: int
    rotation: int
    move: int
    advised: str
    loss: int


@dataclass(frozen=True)
class StoredReview:
    """A StoredReview is the latest review of one entry, as it is kept for the report."""

    review: Review
    marks: list[MarkedMove]


_STORED = TypeAdapter(StoredReview)


def store_review(folder: Path, stored: StoredReview) -> None:
    """Keep a review in a results folder, in place of any earlier review of the same entry."""
    with writing(folder):
        (folder / _FOLDER).mkdir(exist_ok=True)
        replace_file(folder / _FOLDER / os.fsdecode(f"{stored.review.name}.json".encode()), _STORED.dump_json(stored))


def stored_reviews(folder: Path) -> list[StoredReview]:
    """Return the reviews that are kept in a results folder."""
    reviews = []
    for path in sorted((folder / _FOLDER).glob("*.json")):
        try:
            reviews.append(_STORED.validate_json(read_json_text(path)))
        except ValueError:
            raise ArenaError(f"{path} is damaged; delete it, or review that bot again") from None
    return reviews
