"""Playing a plan to its end. Only the coordinator writes results."""

from collections.abc import Callable, Mapping

from arena.errors import HostError
from arena.referee.block import Block
from arena.referee.boards import ROTATIONS
from arena.referee.session import Conditions
from arena.sandbox.base import Program
from arena.tournament.backlog import Backlog
from arena.tournament.comparison import Judge
from arena.tournament.runner import Runner
from arena.tournament.store import Results

BLOCK_SECONDS = 30
_STARTS_PER_BLOCK_SECONDS = 10 * ROTATIONS
"""A block lasts at least this many times the slowest start, which keeps starting to a tenth of the time."""
_TRIES = 3


def play_out(
    results: Results,
    programs: Mapping[str, Program],
    conditions: Conditions,
    runner: Runner,
    progress: Callable[[float], None],
) -> None:
    """Play whatever `results` lacks. `progress` is told the number of deals played, stored or not."""
    plan = results.plan
    judge = Judge(results) if plan.is_paired else None
    if judge and judge.ends_run():
        return
    backlog = Backlog(plan, results.unplayed(), runner.jobs)
    stored = plan.deals - backlog.boards * plan.rotations
    start_seconds = dict.fromkeys(programs, 0.0)
    running = failures = 0
    while backlog.boards or running:
        while backlog.boards and running < runner.jobs:
            boards = backlog.take()
            names = {name for board in boards for name in board.entries}
            seconds = max(BLOCK_SECONDS, _STARTS_PER_BLOCK_SECONDS * max(start_seconds[name] for name in names))
            runner.submit(Block(boards, {name: programs[name] for name in names}, conditions, seconds))
            running += 1
        for block, outcome in runner.collect(0.1):
            running -= 1
            if isinstance(outcome, HostError):
                # Nobody is charged. The block is played again from its start, by processes that have not seen it.
                failures += 1
                if failures >= _TRIES * runner.jobs:
                    raise outcome
                backlog.give_back(block.boards, played=0)
                continue
            failures = 0
            results.add(outcome)
            if judge and judge.ends_run():
                return
            backlog.give_back(block.boards, outcome.boards)
            stored += outcome.boards * plan.rotations
            start_seconds |= {name: conduct.start_seconds for name, conduct in outcome.conduct.items()}
        progress(stored + runner.deals_under_way())
