"""Setting up a final."""

import shutil
from collections.abc import Sequence
from functools import partial
from http import HTTPStatus
from math import ceil, comb, sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from arena.referee.boards import ROTATIONS
from arena.site.models import Competition, Final, Version
from arena.site.refusal import Refused
from arena.site.running.leaderboard import ladder_matches
from arena.tournament.plan import entry_names
from arena.tournament.schedule import MAX_MATCHES, SMALL, schedule_size

_SHORT_MATCH, _LONG_MATCH = 12, 240
"""In boards."""
_REFEREE_SECONDS_PER_DEAL = 0.001
# For when the ladder has nothing to say.
_BOARD_DEVIATION = 2.5
_DECISIONS_PER_DEAL = 11


class Forecast(NamedTuple):
    matches: int
    boards_per_match: int
    deals_each: int
    hours: float
    half_width: float
    """Of a 95% interval, in chips per 100 deals."""


def candidates(competition: Competition) -> list[Version]:
    """The active versions, in the ladder's order."""
    order = {row["version"]: index for index, row in enumerate(competition.leaderboard.rows)}
    teams = competition.teams.filter(disqualified="").select_related("active__team")
    versions = [team.active for team in teams.defer("active__log", "active__verdict") if team.active]
    return sorted(versions, key=lambda version: order.get(version.pk, len(order)))


def hindrance(competition: Competition) -> str | None:
    """Why the entries are not yet frozen."""
    if not competition.has_closed:
        return "The deadline has not passed."
    teams = competition.teams.filter(disqualified="", merged_into=None)
    if teams.filter(extension__gt=timezone.now()).exists():
        return "A team's extension has not ended."
    if teams.filter(versions__status=Version.QUEUED).exists():
        return "Some uploads are still being checked. Any that is stuck can be rejected on the Organise page."
    return None


def forecast(competition: Competition, finalists: Sequence[Version], deals_each: int, jobs: int) -> Forecast:
    finalists = _filled(competition, finalists)
    count, boards_each = len(finalists), ceil(deals_each / ROTATIONS)
    # Every table of a small field. In a large one, enough matches for all to meet, if each can still have a few boards.
    fewest, most = boards_each * count // (4 * _LONG_MATCH), boards_each * count // (4 * _SHORT_MATCH)
    wanted = max(1, fewest, min(most, max(SMALL, comb(count, 2) // 6)))
    matches = schedule_size(count, comb(count, 4) if comb(count, 4) <= SMALL else min(wanted, MAX_MATCHES - count))
    matches_each = 4 * matches // count
    boards = 6 * ceil(boards_each / matches_each / 6)
    deals_each = ROTATIONS * boards * matches_each

    whole_clock = competition.settings.limits.decision_seconds * _DECISIONS_PER_DEAL
    thinking = sum(each.cpu_seconds / each.boards / ROTATIONS if each.boards else whole_clock for each in finalists)
    playing = deals_each * (thinking + count / 4 * _REFEREE_SECONDS_PER_DEAL)
    starting = ROTATIONS * sum(each.start_seconds for each in finalists) * (matches_each if count > 8 else jobs)
    error = _deviation(competition, finalists) / ROTATIONS / sqrt(boards * matches_each) * (count - 1) / count
    return Forecast(matches, boards, deals_each, (playing + starting) / jobs / 3600, 1.96 * 100 * error)


@transaction.atomic
def start_final(competition: Competition, finalists: Sequence[Version], size: Forecast, public_value: str) -> Final:
    competition = Competition.objects.select_for_update().get(pk=competition.pk)
    if problem := "There is already a final." if competition.has_final else hindrance(competition):
        raise Refused(problem, HTTPStatus.CONFLICT)
    if bool(competition.public_source) != bool(public_value):
        raise Refused("A public value must be given if, and only if, its source was named before the deadline.")
    # Not in the organiser's order, which would be a way to choose among seeds.
    finalists = sorted(_filled(competition, finalists), key=lambda version: (version.digest, version.pk))
    entries = [
        {"name": name, "version": version.pk, "digest": version.digest}
        for name, version in zip(entry_names([each.team.name for each in finalists]), finalists, strict=True)
    ]
    return Final.objects.create(
        competition=competition,
        entries=entries,
        matches=size.matches,
        boards_per_match=size.boards_per_match,
        public_value=public_value,
    )


@transaction.atomic
def abandon_final(competition: Competition) -> None:
    """It is counted in public, since an organiser with the secret could otherwise try again until they liked it."""
    if not (final := Final.objects.select_for_update().filter(competition=competition, finished=None).first()):
        raise Refused("No final is being played.", HTTPStatus.CONFLICT)
    transaction.on_commit(partial(shutil.rmtree, folder_of(final), ignore_errors=True))
    final.delete()
    Competition.objects.filter(pk=competition.pk).update(finals_abandoned=F("finals_abandoned") + 1)


def folder_of(final: Final) -> Path:
    return Path(settings.FOLDER.finals, f"{final.competition.pk}-{final.competition.finals_abandoned}")


def download_of(final: Final) -> Path:
    return folder_of(final) / "final.zip"


def _filled(competition: Competition, finalists: Sequence[Version]) -> list[Version]:
    house = Version.objects.get(team__competition=competition, team__is_house=True)
    return [*finalists, *[house] * (4 - len(finalists))]


def _deviation(competition: Competition, finalists: Sequence[Version]) -> float:
    """Of a finalist's chips on one board, about its mean at that table."""
    ladder = ladder_matches(competition)
    theirs = np.isin(ladder.entries, [version.pk for version in finalists])
    squares = np.einsum("mii->mi", ladder.products)[:, :4] - ladder.sums[:, :4] ** 2 / ladder.boards[:, None]
    boards = ((ladder.boards[:, None] - 1) * theirs).sum()
    return sqrt(squares[theirs].sum() / boards) if boards >= 100 else _BOARD_DEVIATION
