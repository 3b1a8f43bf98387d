"""A format says which boards to play next, and when to stop. docs/architecture.md says how to add a format.

- `base.py` is the interface that the coordinator uses.
- `round_robin.py` plays a schedule that is fixed beforehand. `compare.py` and `stages.py` build on that.
- `final.py` is a site's final, which is played in stages, and forecasts how long a final will take.
- `league.py` chooses its tables from the results so far.
- `branches.py` plays recorded deals again, for a review or a tuning.
"""

from arena.results.plan import Kind

FORMATS = {
    Kind.ROUND_ROBIN: "arena.tournament.formats.round_robin:RoundRobin",
    Kind.COMPARISON: "arena.tournament.formats.compare:Compare",
    Kind.STAGES: "arena.tournament.formats.stages:Stages",
}
"""The class that plays each kind of plan, both when a run begins and when it is resumed.

Each class is named and not imported, so that a match need not wait for what other formats import. A league is not
here, because it has no end to resume towards: `League.run` plays it.
"""
