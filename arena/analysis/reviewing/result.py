"""What a review finds, and how it is kept in the results folder. Losses and gains are in chips per 100 deals."""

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
    """The part of one kind's loss that came in the deals with one contract, and the bot in one role."""

    contract: str | None
    """None for deals that were thrown in."""
    role: Literal["bidder", "defender"] | None
    decisions: int
    loss: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class KindLoss:
    """What one kind of decision gives away. `decisions` counts only those in which the coach differs."""

    kind: DecisionKind
    decisions: int
    loss: float | None
    low: float | None
    high: float | None
    contracts: list[ContractLoss]


@dataclass(frozen=True)
class Confirmation:
    """What the bot gained on fresh boards, by making the coach's move once in a deal and then playing on itself."""

    verdict: Literal["confirmed", "refuted", "unsure"]
    gain: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class HabitLoss:
    """What one way of differing from the coach gives away."""

    kind: DecisionKind
    habit: str
    decisions: int
    loss: float | None
    low: float | None
    high: float | None
    confirmation: Confirmation | None


@dataclass(frozen=True)
class Decision:
    """One to look at."""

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
    """In chips."""
    command: str


@dataclass(frozen=True)
class Review:
    """What `arena review` prints."""

    loss: float | None
    low: float | None
    high: float | None
    kinds: list[KindLoss]
    """The dearest first. These add up to the loss, and so do the `habits`."""
    habits: list[HabitLoss]
    """Those that were confirmed come first."""
    decisions: list[Decision]
    name: str
    coach: str
    deals: int
    deals_in_run: int
    fresh_deals: int
    fines: float
    """Paid in the deals that were looked at, those left out included, and no part of the loss."""
    stand_ins: str | None
    """Why the boards were played again, if they were."""
    folder: str
    """Where the reviewed deals are."""
    deals_left_out: int = 0
    """The deals that were looked at but are not among `deals`, since a bot failed in them."""
    faults: dict[str, int] = field(default_factory=dict)
    """For each bot that failed in those, the number in which it did."""
    fresh_deals_left_out: int = 0
    fresh_faults: dict[str, int] = field(default_factory=dict)
    """The same, for the fresh deals on which the advice was tried."""


class MarkedMove(NamedTuple):
    """A move for the viewer to mark."""

    match: int
    board: int
    rotation: int
    move: int
    advised: str
    loss: int


@dataclass(frozen=True)
class StoredReview:
    """The latest review of one entry."""

    review: Review
    marks: list[MarkedMove]


_STORED = TypeAdapter(StoredReview)


def store_review(folder: Path, stored: StoredReview) -> None:
    with writing(folder):
        (folder / _FOLDER).mkdir(exist_ok=True)
        replace_file(folder / _FOLDER / os.fsdecode(f"{stored.review.name}.json".encode()), _STORED.dump_json(stored))


def stored_reviews(folder: Path) -> list[StoredReview]:
    reviews = []
    for path in sorted((folder / _FOLDER).glob("*.json")):
        try:
            reviews.append(_STORED.validate_json(read_json_text(path)))
        except ValueError:
            raise ArenaError(f"{path} is damaged; delete it, or review that bot again") from None
    return reviews
