"""The format that plays round-robins one after another, each among the best entrants of the one before."""

from collections.abc import Collection

from arena.execution.jobs import BlockJob
from arena.results.cuts import next_cut
from arena.tournament.formats.round_robin import RoundRobin


class Stages(RoundRobin):
    """Stages is a round-robin that makes each cut once every board of the stage before the cut is stored.

    A plan with no later stage is played as a plain round-robin.
    """

    def next_job(self, waiting: Collection[str]) -> BlockJob | None:
        plan = self.results.plan
        deals_before_cut = sum(plan.lengths[: len(plan.matches)]) * plan.rotations
        if len(plan.cuts) < len(plan.stages) and self.deals_stored == deals_before_cut:
            self.results.add_cut(next_cut(self.results))
            self._backlog = self._new_backlog(self.results.unplayed())
        return super().next_job(waiting)
