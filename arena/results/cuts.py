"""The cut between two stages: the entrants that go on are those rated highest on the earlier stage's boards alone.

`next_cut` chooses them, and `Results.add_cut` stores them. Whenever a folder is opened, `Plan.with_cuts` checks that
each cut has the planned size and comes from the stage before. To verify a folder, `check_cuts` also rates each stage
again.
"""

from math import inf

from arena.errors import ArenaError
from arena.results.store import Results
from arena.results.table import StageFit

TOLERANCE = 1e-3
"""Ratings this close, in chips per 100 deals, are taken as equal, since their last digits differ between machines."""


def next_cut(results: Results) -> list[int]:
    """Return the entries that go on from the latest stage, which must be complete. A tie goes to the earlier entry."""
    stage = len(results.plan.cuts)
    ratings = _ratings(results, stage)
    best_first = sorted(ratings, key=lambda entry: -ratings[entry])
    return sorted(best_first[: results.plan.stages[stage].size])


def check_cuts(results: Results) -> None:
    """Raise `ArenaError` if any entry went on in place of an entrant rated more than `TOLERANCE` higher."""
    names = [entry.name for entry in results.plan.entries]
    for stage, cut in enumerate(results.plan.cuts):
        ratings = _ratings(results, stage)
        last_in = min(cut, key=lambda entry: ratings.get(entry, -inf))
        for entry in ratings.keys() - set(cut):
            if ratings[entry] > ratings.get(last_in, -inf) + TOLERANCE:
                raise ArenaError(
                    f'"{names[last_in]}" went on from stage {stage + 1}, though "{names[entry]}" did better'
                )


def _ratings(results: Results, stage: int) -> dict[int, float]:
    """Return each entrant's rating in a stage as it was played. No ruling of the organisers' changes a cut."""
    fit = StageFit(results.plan, results.totals(), stage, results.plan.fit)
    return {entry: row.rating or 0 for entry, row in zip(fit.indices, fit.rows, strict=True) if not row.filler}
