"""The one policy for a block that fails. With no sandbox, a bot can make one fail by killing its own worker."""

import subprocess
from pathlib import Path

import pytest
from support import ARENA, LIGHT_BIDDER, PATIENCE, export_of, folder_of, light_bidder

from arena.errors import ArenaError
from arena.execution.runner import LocalRunner
from arena.limits import Limits
from arena.sandbox.cgroups import Cgroup, cgroup_problem
from arena.tournament import League, Machine, Observer, round_robin

UNSANDBOXED = Machine(sandbox="none", jobs=1)


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("arena.execution.retries.FIRST_PAUSE_SECONDS", 0.01)


class Listener(Observer):
    heard = ""

    def say(self, message):
        self.heard += f"{message}\n"


def doing(name, deed):
    """A bidder that does this at each call to bid."""
    code = LIGHT_BIDDER.replace("    reply =", f"    if name == 'bid':\n        {deed}\n    reply =")
    return folder_of({"bot.toml": 'run = "python -S bot.py"\nprotocol = "jsonl"', "bot.py": f"import os\n{code}"}, name)


def spoiler(name="spoiler", when="True"):
    return doing(name, f"({when}) and os.kill(os.getppid(), 9)")


def test_a_block_that_fails_once_is_played_again_as_it_was():
    mark = Path("mark").resolve()
    field = [spoiler(when=f"not os.path.exists('{mark}') and open('{mark}', 'w')"), *[light_bidder()] * 3]
    spoiled, clean = (round_robin(field, 16, seed="1", machine=UNSANDBOXED) for _ in range(2))

    assert mark.exists()
    assert list(spoiled.deals()) == list(clean.deals())
    assert not any(row.faults for row in spoiled.standings().standings)


@pytest.mark.slow
def test_the_bot_to_blame_is_fined_for_those_deals_and_nobody_else_is():
    listener = Listener()
    run = round_robin([light_bidder(), spoiler(), *[light_bidder()] * 2], 8, machine=UNSANDBOXED, observer=listener)

    assert {row.name: row.faults for row in run.standings().standings if row.faults} == {"spoiler": 8}
    assert 'Bot "spoiler" made the referee fail' in listener.heard
    assert run.verify() == 8


@pytest.mark.slow
def test_in_a_league_it_is_benched_with_nothing_shown_and_the_rest_play_on():
    league, listener = League("club"), Listener()
    league.add(spoiler(), *(light_bidder(name) for name in "abc"), machine=UNSANDBOXED)
    league.run(16, machine=UNSANDBOXED, observer=listener)
    rows = {row.name: (row.deals, row.mark) for row in league.standings().standings if not row.filler}

    assert rows == {"spoiler": (0, "benched"), "a": (16, None), "b": (16, None), "c": (16, None)}
    assert 'Bot "spoiler" is benched' in listener.heard


def test_a_host_that_fails_every_block_fines_nobody(monkeypatch):
    class Breaker(Observer):
        def playing(self, folder, deals):
            monkeypatch.setattr("arena.execution.runner.LocalRunner.submit", submit_and_kill)

    def submit_and_kill(runner, job, submit=LocalRunner.submit):
        submit(runner, job)
        next(worker for worker in runner._workers if worker.job is job).process.kill()

    with pytest.raises(ArenaError, match="a worker process ended"):
        round_robin([light_bidder()] * 4, 8, out="out", machine=UNSANDBOXED, observer=Breaker())
    assert export_of("out") == []


def test_a_host_that_cannot_start_a_worker_says_so(monkeypatch):
    def refuse(runner, job):
        raise OSError("Too many open files")

    monkeypatch.setattr(LocalRunner, "submit", refuse)

    with pytest.raises(OSError, match="Too many open files"):
        round_robin([light_bidder()] * 4, 8, machine=UNSANDBOXED)


@pytest.mark.slow
def test_a_host_that_runs_out_of_memory_fines_nobody(bubblewrap):
    if problem := cgroup_problem():
        pytest.skip(problem)
    # Each takes 200 MB, once. That is well within its own limit, but the four together pass the host's.
    hog = doing("hog", "kept = globals().get('kept') or b'x' * 200_000_000")
    host = Cgroup(Limits(memory_mb=700))
    try:
        command = host.joining([*ARENA, "match", *[hog] * 4, "--deals=8", "--out=out", "--jobs=1"])
        run = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    finally:
        host.remove()

    assert "memory" in run.stderr
    assert (run.returncode, export_of("out")) == (1, [])
