"""The loop that shares the workers among the competitions.

Checks of uploads, and after them newcomers' first matches, are urgent: they start in the quick lane of
`execution/lanes.py`. Finals, and after them the ladders, have the main lane.
"""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from itertools import chain, zip_longest
from random import SystemRandom

from arena.execution.jobs import Job
from arena.execution.lanes import Lane, Lanes
from arena.execution.retries import pause_after
from arena.execution.runner import Runner
from arena.site.competitions.teams import mark_stale
from arena.site.models import Competition, Final, Leaderboard, Version
from arena.site.operations import erasing, housekeeping
from arena.site.operations.failures import report_failure
from arena.site.operations.final_run import FinalRun
from arena.site.operations.ladder import Ladder
from arena.site.operations.leaderboard import refit
from arena.site.submissions import queue
from arena.site.submissions.checks import Checks
from arena.tournament.coordinator import Coordinator
from arena.tournament.formats.base import Format
from arena.tournament.formats.league import LeagueFormat

_IDLE_SECONDS = 1
_QUEUE_SECONDS = 0.5
_TIDY_SECONDS = 600


class Scheduler:
    """Keeps a format for each competition's checks, ladder and final. The coordinator plays them."""

    def __init__(self, runner: Runner, sandbox: str, replay_bytes: int) -> None:
        self._lanes, self._sandbox, self._replay_bytes = Lanes(runner, _teams_in), sandbox, replay_bytes
        self._coordinator = Coordinator(self._lanes, self._report)
        self._checks: dict[int, Checks] = {}
        self._ladders: dict[int, tuple[Ladder, LeagueFormat]] = {}
        self._finals: dict[int, FinalRun] = {}
        self._rests: dict[Hashable, float] = {}
        self._failures: dict[Hashable, int] = {}
        self._last_served: dict[Hashable, float] = {}
        Leaderboard.objects.update(is_stale=True)

    def step(self) -> None:
        feeding = (self._feed_checks, self._show_queue, self._feed_finals, self._feed_ladders)
        for work in (*feeding, self._collect, self._refit, self._tidy):
            if self._is_due(work):
                with self._guarded(work):
                    work()
            elif work == self._collect:
                time.sleep(0.1)

    def _feed_checks(self) -> None:
        queued = set(Version.objects.filter(status=Version.QUEUED).values_list("team__competition", flat=True))
        for number in self._checks.keys() - set(Competition.objects.values_list("pk", flat=True)):
            self._coordinator.drop(self._checks.pop(number))
        self._checks |= {number: Checks(number, self._sandbox) for number in queued - self._checks.keys()}
        for number, checks in self._checks_in_turn():
            if number in queued:
                self._feed(("checks", number), checks, 0, self._lanes.room(Lane.QUICK))

    def _checks_in_turn(self) -> list[tuple[int, Checks]]:
        return sorted(self._checks.items(), key=lambda each: self._last_served.get(("checks", each[0]), 0))

    def _show_queue(self) -> None:
        """Tell the pages where each upload stands."""
        in_turn = [checks for _, checks in self._checks_in_turn()]
        begun = {job: version.pk for checks in in_turn for job, version in checks.under_way.items()}
        new = filter(None, chain.from_iterable(zip_longest(*(checks.in_order() for checks in in_turn))))
        queue.write_places(begun.values(), new, [begun[job] for job in self._lanes.waiting if job in begun])
        self._rest(self._show_queue, _QUEUE_SECONDS)

    def _feed_finals(self) -> None:
        playing = Final.objects.filter(finished=None).select_related("competition").defer("entries", "plan").in_bulk()
        for number in self._finals.keys() - playing.keys():
            self._coordinator.drop(run := self._finals.pop(number))
            run.results.close()
        for number, final in playing.items():
            if not final.awaits_value and self._is_due(key := ("final", number)):
                with self._guarded(key):
                    self._feed_final(final)

    def _feed_final(self, final: Final) -> None:
        if final.pk not in self._finals:
            capacity = self._lanes.capacity(final.competition.settings.limits)
            self._finals[final.pk] = FinalRun(final, self._sandbox, capacity)
        run = self._finals[final.pk]
        run.note_progress()
        if run.is_done:
            run.publish()
        elif not final.competition.is_paused:
            self._coordinator.feed(run, self._lanes.room(Lane.MAIN))

    def _feed_ladders(self) -> None:
        competitions = Competition.objects.filter(final=None).in_bulk()
        for number, (ladder, league) in list(self._ladders.items()):
            if number not in competitions or competitions[number].settings != ladder.settings:
                self._coordinator.drop(league)
                del self._ladders[number]
        for number in sorted(competitions, key=lambda number: self._last_served.get(("ladder", number), 0)):
            # One that had nothing to play is asked again soon, or at once if a place has come free.
            places, spare_places = self._lanes.room(Lane.MAIN), self._lanes.room(Lane.QUICK)
            key, idle = ("ladder", number), ("idle", number, places > 0, spare_places > 0)
            if not competitions[number].is_paused and self._is_due(key) and self._is_due(idle):
                with self._guarded(key):
                    if not self._feed(key, self._league_of(competitions[number]), places, spare_places):
                        self._rest(idle, _IDLE_SECONDS)

    def _league_of(self, competition: Competition) -> LeagueFormat:
        if competition.pk not in self._ladders:
            ladder, capacity = Ladder(competition, self._sandbox), self._lanes.capacity(competition.settings.limits)
            self._ladders[competition.pk] = ladder, LeagueFormat(ladder, capacity, SystemRandom())
        ladder, league = self._ladders[competition.pk]
        ladder.refresh(competition)
        return league

    def _feed(self, key: Hashable, source: Format, places: int, spare_places: int) -> bool:
        """Returns whether anything was started."""
        before = self._coordinator.running(source)
        self._coordinator.feed(source, places, spare_places)
        if is_served := self._coordinator.running(source) > before:
            self._last_served[key] = time.monotonic()
        return is_served

    def _collect(self) -> None:
        self._coordinator.collect(0.25)

    def _refit(self) -> None:
        for competition in Competition.objects.filter(leaderboard__is_stale=True):
            if self._is_due(key := ("fit", competition.pk)):
                began = time.monotonic()
                with self._guarded(key):
                    try:
                        housekeeping.prune_replays(self._replay_bytes)
                        refit(competition)
                    except Exception:
                        mark_stale(competition)
                        raise
                    # At most a tenth of a core goes on fitting.
                    self._rest(key, 9 * (time.monotonic() - began))

    def _tidy(self) -> None:
        housekeeping.remove_expired()
        is_erased = erasing.remove_notes_and_logs(most_matches=5)
        self._rests = {key: until for key, until in self._rests.items() if not self._is_due(key)}
        self._rest(self._tidy, _TIDY_SECONDS if is_erased else _IDLE_SECONDS)

    def _report(self, source: Format, error: Exception) -> None:
        keeper = source.roster if isinstance(source, LeagueFormat) else source
        assert isinstance(keeper, Checks | Ladder | FinalRun)
        report_failure(error, keeper.versions.get(getattr(error, "entry", None) or ""))

    def _is_due(self, key: Hashable) -> bool:
        return time.monotonic() >= self._rests.get(key, 0)

    def _rest(self, key: Hashable, seconds: float) -> None:
        self._rests[key] = time.monotonic() + seconds

    @contextmanager
    def _guarded(self, key: Hashable) -> Iterator[None]:
        """One thing's failure is shown to the organisers and tried again later, while all else goes on."""
        try:
            yield
        except Exception as error:
            self._failures[key] = self._failures.get(key, 0) + 1
            self._rest(key, pause_after(self._failures[key]))
            report_failure(error)
        else:
            self._failures.pop(key, None)


def _teams_in(job: Job) -> frozenset[str]:
    """The names of the teams whose bots are in a check or a ladder's match, whose entries are versions' labels."""
    return frozenset(label.rpartition(" v")[0] for label in job.field.bots)
