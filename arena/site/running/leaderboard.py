"""Fitting the ladder's ratings, and keeping the table that the pages show."""

import numpy as np
from django.db import transaction
from django.db.models import F

from arena.ratings.fit import Matches, rate
from arena.referee.boards import ROTATIONS
from arena.rules import FINE
from arena.site.admission import admitted_teams, playing_teams
from arena.site.models import Competition, Leaderboard, RatingPoint, Version
from arena.tournament.standings import Standing, ranked, swing

TALLY_TYPE = "<i8"
MOST_RETIRED = 1000
"""The fit's cost grows with the cube of the versions in it, so only the latest of those that are not active stay in."""
_HISTORY_GROWTH = 1.05


def ladder_matches(competition: Competition) -> Matches:
    """With versions' ids for entries."""
    tallies = competition.matches.values_list("tally", flat=True)
    return Matches.from_rows(np.frombuffer(b"".join(tallies), TALLY_TYPE))


def refit(competition: Competition) -> None:
    # First, so that a change made during the fit brings another.
    Leaderboard.objects.filter(competition=competition).update(is_stale=False)
    competition.refresh_from_db()
    versions = Version.objects.filter(team__in=admitted_teams(competition), status=Version.PASSED)
    playing = playing_teams(competition).exclude(active=None).values("active")
    active = list(
        versions.filter(pk__in=playing)
        .select_related("team")
        .defer("contracts", "verdict", "log")
        .order_by("-team__is_house", "pk")
    )
    retired = versions.exclude(pk__in=playing).filter(boards__gt=0).order_by("-pk")
    ids = np.array([*(version.pk for version in active), *retired.values_list("pk", flat=True)[:MOST_RETIRED]])

    matches, order = ladder_matches(competition), ids.argsort()
    is_fitted = np.isin(matches.entries, ids).all(axis=1)
    matches = Matches(*(column[is_fitted] for column in matches))
    matches = matches._replace(entries=order[np.searchsorted(ids[order], matches.entries)])
    ratings = rate(len(ids), matches, swing(competition.settings.rules)).among(range(len(active)))
    rows = ranked([version.team.name for version in active], ratings, zero=0)

    points = []
    for index, row in rows.items():
        version = active[index]
        row.deals, row.chips, row.bid, row.made = version.boards * ROTATIONS, version.chips, version.bid, version.made
        row.faults, row.fines = version.faults, version.faults * FINE
        if index and row.rating is not None and version.boards > version.charted_boards * _HISTORY_GROWTH:
            points.append(
                RatingPoint(version=version, boards=version.boards, rating=row.rating, low=row.low, high=row.high)
            )
    table = [_row(row, active[index], competition) for index, row in rows.items()]
    with transaction.atomic():
        Leaderboard.objects.filter(competition=competition).update(rows=table, edition=F("edition") + 1)
        for point in RatingPoint.objects.bulk_create(points):
            Version.objects.filter(pk=point.version.pk).update(charted_boards=point.boards)


def _row(row: Standing, version: Version, competition: Competition) -> dict[str, object]:
    status = "provisional" if version.boards < competition.provisional_boards or row.low is None else "rated"
    status = "house" if version.team.is_house else "benched" if version.benched else status
    return vars(row) | {"version": version.pk, "status": status}
