"""Counting the ladder's matches. Every figure that the site shows of them is written here, from one fit."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
from django.db import transaction
from django.db.models import F

from arena.referee.boards import ROTATIONS
from arena.report.contracts import ContractTally, contract_tallies, merged
from arena.results.standings import Competitor, Fit, Standing
from arena.results.suspicions import Suspicion
from arena.site.competitions.admission import admitted_teams, playing_teams
from arena.site.competitions.replays import boards_of
from arena.site.competitions.tallies import ladder_tallies
from arena.site.models import Competition, Leaderboard, Match, Place, RatingPoint, Version

MOST_RETIRED = 1000
"""The fit's cost grows with the cube of the versions in it, so only the latest of those that are not active stay in."""
_HISTORY_GROWTH = 1.05
_COUNTS = ("boards", "chips", "bid", "made", "faults")
_AT_ONCE = 500


def refit(competition: Competition) -> None:
    """A match counts if all its versions are in the fit."""
    # First, so that a change made during the fit brings another.
    Leaderboard.objects.filter(competition=competition).update(is_stale=False)
    competition.refresh_from_db()
    matches, tallies = ladder_tallies(competition)
    versions = Version.objects.filter(team__competition=competition, status=Version.PASSED).select_related("team")
    everyone = list(versions.defer(*Version.LONG_FIELDS).order_by("-team__is_house", "pk"))
    admitted = set(admitted_teams(competition).values_list("pk", flat=True))
    playing, seated = set(playing_teams(competition).values_list("active", flat=True)), set(tallies.entries.flat)
    active = [each for each in everyone if each.pk in playing]
    retired = [each for each in everyone if each.pk not in playing and each.pk in seated and each.team_id in admitted]
    fitted = active + retired[-MOST_RETIRED:]

    ids = np.array([version.pk for version in fitted])
    order, is_counted = ids.argsort(), np.asarray(np.isin(tallies.entries, ids).all(axis=1))
    tallies = tallies.where(is_counted)
    tallies = tallies._replace(entries=order[np.searchsorted(ids[order], tallies.entries)])
    fit = Fit([_competitor(each, each.pk in playing) for each in fitted], tallies, competition.settings.rules, zero=0)
    rows = {version.pk: row for version, row in zip(fitted, fit.rows, strict=True)}
    version_of = {id(row): version for version, row in zip(active, fit.rows, strict=False)}
    table = [_line(row, version_of[id(row)], competition) for row in fit.entries if id(row) in version_of]

    counted, labels = list(compress(matches, is_counted)), [version.label for version in fitted]
    suspicions = [
        vars(Suspicion.of(each, labels, counted)) | {"teams": [fitted[each.giver].team_id, fitted[each.taker].team_id]}
        for each in fit.feeding()
    ]

    with transaction.atomic():
        _mark_matches(competition, matches, set(counted))
        for version in everyone:
            _keep_figures(version, rows.get(version.pk) or Standing(None, "", None, None, None))
        Leaderboard.objects.filter(competition=competition).update(
            rows=table, suspicions=suspicions, edition=F("edition") + 1
        )


def _competitor(version: Version, is_active: bool) -> Competitor:
    if not is_active:
        return Competitor(version.team.name, mark="retired")
    return Competitor(version.team.name, version.team.is_house, "benched" if version.benched else None)


def _line(row: Standing, version: Version, competition: Competition) -> dict[str, object]:
    is_new = row.deals < ROTATIONS * competition.provisional_boards or row.low is None
    status = "house" if row.filler else row.mark or ("provisional" if is_new else "rated")
    return {key: value for key, value in vars(row).items() if key != "stage"} | {
        "version": version.pk,
        "status": status,
    }


def _keep_figures(version: Version, row: Standing) -> None:
    boards, stored = row.deals // ROTATIONS, Version.objects.filter(pk=version.pk)
    counts = dict(zip(_COUNTS, (boards, row.chips, row.bid, row.made, row.faults), strict=True))
    if any(getattr(version, name) != count for name, count in counts.items()):
        stored.update(**counts)
    most = version.charted_boards * (1 if row.mark == "retired" else _HISTORY_GROWTH)
    if not (row.filler or row.rating is None or version.charted_boards <= boards <= most):
        RatingPoint.objects.create(version=version, boards=boards, rating=row.rating, low=row.low, high=row.high)
        stored.update(charted_boards=boards)


def _mark_matches(competition: Competition, matches: Sequence[int], counted: set[int]) -> None:
    """Note which count, and move the contracts of those that have changed into or out of their versions' tables."""
    before = dict(competition.matches.values_list("pk", "counts"))
    changed = [number for number in matches if number in before and before[number] != (number in counted)]
    changes = defaultdict[int, ContractTally](dict)
    for start in range(0, len(changed), _AT_ONCE):
        batch = set(changed[start : start + _AT_ONCE])
        Match.objects.filter(pk__in=batch & counted).update(counts=True)
        Match.objects.filter(pk__in=batch - counted).update(counts=False)
        moved = [number for number in batch if number in counted or before[number]]
        _recover_contracts(moved)
        for place in Place.objects.filter(match__in=moved):
            sign = 1 if place.match_id in counted else -1
            changes[place.version_id] = merged(changes[place.version_id], place.contracts or {}, sign)
    for number, change in changes.items():
        version = Version.objects.filter(pk=number)
        version.update(contracts=merged(version.values_list("contracts", flat=True).get(), change))


def _recover_contracts(matches: Collection[int]) -> None:
    """Release 0.1 kept contracts only by version. A match's own are in its replay, unless that is pruned."""
    for match in Match.objects.filter(pk__in=matches, key=None, places__contracts__isnull=True).distinct():
        if boards := boards_of(match):
            for index, contracts in enumerate(contract_tallies(boards)):
                match.places.filter(index=index).update(contracts=contracts)
