"""Nobody can keep the others waiting. tests/site/test_fair_share.py tries a whole site.

Nothing here is timed. Those who hold the others up would do so for minutes, and are still at it when a test ends.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from wsgiref.util import setup_testing_defaults

import psutil
import pytest
from hosts import QUIET
from support import PATIENCE, folder_of, running, wait_for

from arena.bots.snapshot import take_snapshot
from arena.execution.field import Field
from arena.execution.jobs import CheckJob
from arena.execution.lanes import Lane, Lanes
from arena.execution.runner import LocalRunner
from arena.execution.settings import Settings
from arena.limits import Limits

SPINS = "import time\nwhile time.process_time() < 300:\n    pass\n"
OTHER_PAGES = ("/", "/matches/1/", "/sign-in/", "/c/cup/final.zip")
SLEEPS = "import time\ntime.sleep(900)\n"


def check_of(name, code, memory_mb=128):
    files = {"bot.toml": 'run = "python fair-share.py"', "fair-share.py": code}
    settings = Settings(limits=Limits(start_seconds=3600, memory_mb=memory_mb))
    return CheckJob(Field({name: take_snapshot(folder_of(files, name), 1)}, settings, "bubblewrap"))


def owner_of(job):
    return next(iter(job.field.bots))[:3]


@pytest.fixture
def runner(bubblewrap, monkeypatch):
    monkeypatch.setattr("arena.execution.lanes.TURN_SECONDS", 1)
    with LocalRunner(1) as runner:
        yield runner
    wait_for(lambda: not running("fair-share.py", psutil.Process()))


def first_to_end(lanes, queue):
    """Give the jobs to the quick lane in order, as it has room."""
    while not (ended := lanes.collect(0.1)):
        if queue and lanes.room(Lane.QUICK):
            lanes.submit_urgent(queue.pop(0))
    return ended[0]


@pytest.mark.slow
def test_a_quick_check_ends_before_the_slow_ones_that_came_first_and_they_then_take_turns(runner):
    lanes, quick = Lanes(runner, owner_of), check_of("cat", QUIET)
    job, checked = first_to_end(lanes, [*(check_of(name, SPINS) for name in ("ann1", "ann2", "ann3", "bob1")), quick])
    while len(lanes.waiting) < 3:
        assert not lanes.collect(0.1)

    assert (job, checked.findings[0].has_passed) == (quick, True)
    assert [owner_of(job) for job in lanes.waiting] == ["bob", "ann", "ann"]
    assert (lanes.room(Lane.QUICK), lanes.room(Lane.SLOW), lanes.room(Lane.MAIN)) == (2, 0, 1)

    # When the one in the slow lane ends, the next is done again from its start.
    ended = []
    while len(ended) < 2:
        for bot in running("fair-share.py", psutil.Process()):
            with suppress(psutil.NoSuchProcess):
                if bot.name().startswith("python"):
                    bot.kill()
        ended += [owner_of(job) for job, _ in lanes.collect(0.1)]
    assert ended == ["ann", "bob"]


@pytest.mark.slow
@pytest.mark.parametrize(("memory_mb", "room"), [(128, 1), (1_000_000, 0)])
def test_a_bot_that_sleeps_holds_no_place_unless_memory_is_short(runner, memory_mb, room):
    lanes = Lanes(runner, owner_of)
    lanes.submit(job := check_of("ann", SLEEPS, memory_mb))

    assert lanes.room(Lane.MAIN) == 0
    while not runner.effort(job).is_asleep:
        assert not lanes.collect(0.1)
    assert lanes.room(Lane.MAIN) == room


class Door:
    """The site's counters, before an application that answers the first export only when it is let."""

    def __init__(self):
        from arena.site.counters import Counters

        self.served, self.is_let = [], threading.Event()
        self._counters = Counters(self._application)

    def _application(self, environ, start_response):
        self.served.append(environ["REMOTE_ADDR"])
        assert "deals" not in environ["PATH_INFO"] or self.is_let.wait(PATIENCE)
        start_response("200 OK", [])
        return [b""]

    def status_of(self, path, address, method="GET"):
        environ, statuses = {"PATH_INFO": path, "REMOTE_ADDR": address, "REQUEST_METHOD": method}, []
        setup_testing_defaults(environ)
        self._counters(environ, lambda status, headers: statuses.append(status))
        return int(statuses[0][:3])


def test_a_crowd_at_one_costly_address_holds_up_no_other_page_and_is_served_in_turn_with_others(django):
    door, export = Door(), "/matches/1/deals.jsonl"
    with ThreadPoolExecutor(100) as threads:
        try:
            crowd = [threads.submit(door.status_of, export, "crowd") for _ in range(60)]
            wait_for(lambda: sum(each.done() for each in crowd) == 21)
            pages = [threads.submit(door.status_of, path, "reader").result() for path in OTHER_PAGES]
            pages.append(door.status_of("/c/cup/upload/", "reader", "POST"))
            others = [threads.submit(door.status_of, export, f"other {number}") for number in range(10)]
            wait_for(lambda: any(each.done() for each in others))
        finally:
            door.is_let.set()

    assert pages == [200] * 5
    assert sorted(each.result() for each in crowd) == [200] * 39 + [503] * 21
    assert sorted(each.result() for each in others) == [200] * 9 + [503]
    assert door.served[-20:] == ["crowd"] * 20


def test_every_address_that_has_a_counter_exists(django):
    from django.urls import get_resolver

    from arena.site.counters import COUNTERS

    api = get_resolver().namespace_dict["api"][1]
    known = {*get_resolver().reverse_dict, *(f"api:{name}" for name in api.reverse_dict)}

    assert {name for *_, names in COUNTERS for name in names.split()} - known == set()
