"""The loop that shares the workers among the competitions: uploads first, then finals, then the ladders."""

import logging
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from random import SystemRandom

from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.db.models import F
from django.utils import timezone

from arena.errors import ArenaError
from arena.execution.retries import pause_after
from arena.execution.runner import Runner
from arena.site.competitions.teams import mark_stale
from arena.site.models import Competition, Failure, Final, Leaderboard, Version
from arena.site.operations import housekeeping
from arena.site.operations.final_run import FinalRun
from arena.site.operations.ladder import Ladder
from arena.site.operations.leaderboard import refit
from arena.site.submissions.checks import Checks
from arena.text import for_terminal
from arena.tournament.coordinator import Coordinator
from arena.tournament.formats.base import Format
from arena.tournament.formats.league import League

_IDLE_SECONDS = 1
_TIDY_SECONDS = 600
_FAILURES_KEPT = 100
_log = logging.getLogger(__name__)


class Scheduler:
    """Keeps a format for each competition's checks, ladder and final. The coordinator plays them."""

    def __init__(self, runner: Runner, sandbox: str, replay_bytes: int) -> None:
        self._runner, self._sandbox, self._replay_bytes = runner, sandbox, replay_bytes
        self._coordinator = Coordinator(runner, report_failure)
        self._checks: dict[int, Checks] = {}
        self._ladders: dict[int, tuple[Ladder, League]] = {}
        self._finals: dict[int, FinalRun] = {}
        self._rests: dict[Hashable, float] = {}
        self._failures: dict[Hashable, int] = {}
        self._last_served: dict[Hashable, float] = {}
        Leaderboard.objects.update(is_stale=True)

    def step(self) -> None:
        for work in (self._feed_checks, self._feed_finals, self._feed_ladders, self._collect, self._refit, self._tidy):
            if self._is_due(work):
                with self._guarded(work):
                    work()
            elif work == self._collect:
                time.sleep(0.1)

    def _feed_checks(self) -> None:
        """They have places of their own, so they never wait for a match to end."""
        queued = set(Version.objects.filter(status=Version.QUEUED).values_list("team__competition", flat=True))
        for number in self._checks.keys() - set(Competition.objects.values_list("pk", flat=True)):
            self._coordinator.drop(self._checks.pop(number))
        for number in sorted(queued, key=lambda number: self._last_served.get(("checks", number), 0)):
            checks = self._checks.setdefault(number, Checks(number, self._sandbox))
            self._feed(("checks", number), checks, self._runner.jobs - self._checks_running)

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
            capacity = self._runner.capacity(final.competition.settings.limits)
            self._finals[final.pk] = FinalRun(final, self._sandbox, capacity)
        run = self._finals[final.pk]
        run.note_progress()
        if run.is_done:
            run.publish()
        elif not final.competition.is_paused:
            self._coordinator.feed(run, self._room)

    def _feed_ladders(self) -> None:
        """Debuts have as many places again, of their own."""
        competitions = Competition.objects.filter(final=None).in_bulk()
        for number, (ladder, league) in list(self._ladders.items()):
            if number not in competitions or competitions[number].settings != ladder.settings:
                self._coordinator.drop(league)
                del self._ladders[number]
        for number in sorted(competitions, key=lambda number: self._last_served.get(("ladder", number), 0)):
            # One that had nothing to play is asked again soon, or at once if a place has come free.
            key, idle = ("ladder", number), ("idle", number, self._room > 0)
            if not competitions[number].is_paused and self._is_due(key) and self._is_due(idle):
                with self._guarded(key):
                    if not self._feed(key, self._league_of(competitions[number]), self._room, self._runner.jobs):
                        self._rest(idle, _IDLE_SECONDS)

    def _league_of(self, competition: Competition) -> League:
        if competition.pk not in self._ladders:
            ladder, capacity = Ladder(competition, self._sandbox), self._runner.capacity(competition.settings.limits)
            self._ladders[competition.pk] = ladder, League(ladder, capacity, SystemRandom())
        ladder, league = self._ladders[competition.pk]
        ladder.refresh(competition)
        return league

    def _feed(self, key: Hashable, source: Format, places: int, spare_places: int = 0) -> bool:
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
        self._rests = {key: until for key, until in self._rests.items() if not self._is_due(key)}
        self._rest(self._tidy, _TIDY_SECONDS)

    @property
    def _checks_running(self) -> int:
        return sum(map(self._coordinator.running, self._checks.values()))

    @property
    def _room(self) -> int:
        """For blocks. It is below zero while debuts use their own places."""
        return self._runner.jobs - (self._coordinator.running() - self._checks_running)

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


def report_failure(error: Exception) -> None:
    """To the log, and to the organisers' page."""
    is_expected = isinstance(error, ArenaError | OSError | DatabaseError)
    entry = f"{error.entry}: " if isinstance(error, ArenaError) and error.entry else ""
    text = for_terminal(entry + (str(error) if is_expected else repr(error)))[:10_000]
    _log.error("Host failure: %s", text, exc_info=None if is_expected else error)
    close_old_connections()
    with suppress(DatabaseError):
        if not Failure.objects.filter(text=text).update(count=F("count") + 1, latest=timezone.now()):
            Failure.objects.filter(pk__lte=Failure.objects.create(text=text).pk - _FAILURES_KEPT).delete()
