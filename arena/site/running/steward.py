"""The loop that keeps the workers busy: uploads first, then finals, then the ladders."""

import logging
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.db.models import F, Q
from django.utils import timezone

from arena.bots import cache
from arena.bots.workshop import BadBuild
from arena.errors import ArenaError
from arena.site.models import Attempt, Competition, Failure, Final, Leaderboard, Version
from arena.site.running import checks, ladder
from arena.site.running.final import FinalRun
from arena.site.running.leaderboard import refit
from arena.site.teams import outdate
from arena.text import for_terminal
from arena.tournament.jobs import Checked, Job
from arena.tournament.runner import Runner

_RETRY_SECONDS = 15
_IDLE_SECONDS = 1
_TIDY_SECONDS = 600
_IDLE_BUILD_SECONDS = 3600
_FAILURES_KEPT = 100
_log = logging.getLogger(__name__)


class _Task(NamedTuple):
    key: Hashable
    """What rests for a while if the task fails."""
    store: Callable[[Any], None]
    recover: Callable[[Exception], None] = lambda error: None
    versions: Sequence[int] = ()


class Steward:
    def __init__(self, runner: Runner, sandbox: str, replay_bytes: int) -> None:
        self._runner, self._sandbox, self._replay_bytes = runner, sandbox, replay_bytes
        self._checks: dict[Job, _Task] = {}
        self._blocks: dict[Job, _Task] = {}
        self._finals: dict[int, FinalRun] = {}
        self._rests: dict[Hashable, float] = {}
        self._last_served: dict[Hashable, float] = {}
        Leaderboard.objects.update(is_stale=True)

    def step(self) -> None:
        for work in (self._start_checks, self._tend_finals, self._start_ladder_matches, self._refit, self._tidy):
            if self._is_due(work):
                with self._guarded(work):
                    work()
        for job, result in self._runner.collect(0.25):
            task = self._checks.pop(job, None) or self._blocks.pop(job)
            with self._guarded(task.key):
                try:
                    if isinstance(result, ArenaError):
                        raise result
                    task.store(result)
                except Exception as error:
                    task.recover(error)
                    raise

    def _start_checks(self) -> None:
        """They have places of their own, so they never wait for a match to end."""
        running = {task.key for task in self._checks.values()}
        queue = Version.objects.filter(status=Version.QUEUED).order_by("pk").values_list("pk", "team")
        # Teams take turns, so that one with many slow builds cannot hold up the rest.
        for number, team in sorted(queue, key=lambda row: self._last_served.get(("team", row[1]), 0)):
            key = ("check", number)
            if len(self._checks) >= self._runner.jobs:
                return
            if key not in running and self._is_due(key):
                with self._guarded(key):
                    version = Version.objects.get(pk=number)
                    if version.runtime not in version.team.competition.runtimes:
                        checks.store_check(version, Checked(f"The {version.runtime} runtime is no longer taken."))
                        continue
                    self._last_served["team", team] = time.monotonic()
                    job = checks.check_job(version, self._sandbox)
                    self._checks[job] = _Task(key, partial(checks.store_check, version))
                    self._runner.submit(job)

    def _tend_finals(self) -> None:
        playing = Final.objects.filter(finished=None).select_related("competition").defer("entries", "plan").in_bulk()
        for number in self._finals.keys() - playing.keys():
            self._finals.pop(number).close()
        for number, final in playing.items():
            key = ("final", number)
            if final.competition.is_paused or final.awaits_value or not self._is_due(key):
                continue
            with self._guarded(key):
                if number not in self._finals or self._finals[number].is_closed:
                    self._finals[number] = FinalRun(final, self._sandbox, self._runner.jobs)
                run = self._finals[number]
                if run.coordinator.is_done:
                    run.publish()
                while self._has_room and (job := run.coordinator.next_job()):
                    self._blocks[job] = _Task(key, partial(run.store, job), partial(run.give_back, job))
                    self._runner.submit(job)

    def _start_ladder_matches(self) -> None:
        """Debuts have as many places again, of their own."""
        ladders = Competition.objects.filter(is_paused=False, final=None)
        for competition in sorted(ladders, key=lambda each: self._last_served.get(each.pk, 0)):
            key = ("ladder", competition.pk)
            if len(self._blocks) >= 2 * self._runner.jobs or not self._is_due(key):
                continue
            with self._guarded(key):
                playing = [version for task in self._blocks.values() for version in task.versions]
                table = ladder.debut(competition, playing)
                if not (table or self._has_room):
                    continue
                if not (table := table or ladder.next_match(competition, playing)):
                    self._rest(key, _IDLE_SECONDS)
                    continue
                job = ladder.match_job(competition, table, self._sandbox)
                store, recover = (partial(work, competition, table) for work in (self._store_match, self._bench))
                self._blocks[job] = _Task(key, store, recover, table)
                self._last_served[competition.pk] = time.monotonic()
                self._runner.submit(job)

    def _store_match(self, competition: Competition, table: Sequence[int], outcome: Any) -> None:
        ladder.store_match(competition, table, outcome)
        ladder.prune_replays(self._replay_bytes)

    def _bench(self, competition: Competition, table: Sequence[int], error: Any) -> None:
        if isinstance(error, BadBuild):
            ladder.bench_unbuildable(competition, table, error)

    def _refit(self) -> None:
        for competition in Competition.objects.filter(leaderboard__is_stale=True):
            if self._is_due(key := ("fit", competition.pk)):
                began = time.monotonic()
                with self._guarded(key):
                    try:
                        refit(competition)
                    except Exception:
                        outdate(competition)
                        raise
                    # At most a tenth of a core goes on fitting.
                    self._rest(key, 9 * (time.monotonic() - began))

    def _tidy(self) -> None:
        Attempt.objects.filter(expires__lt=timezone.now()).delete()
        Session.objects.filter(expire_date__lt=timezone.now()).delete()
        ladder.prune_replays(self._replay_bytes)
        cache.prune()
        if cache.cache_folder("builds").is_relative_to(settings.FOLDER.root.resolve()):
            # A build may be far larger than its upload, and can be made again.
            wanted = Version.objects.filter(Q(team__active=F("pk")) | Q(status=Version.QUEUED))
            cache.prune_bots(_IDLE_BUILD_SECONDS, but=set(wanted.values_list("digest", flat=True)))
        self._rests = {key: until for key, until in self._rests.items() if not self._is_due(key)}
        self._rest(self._tidy, _TIDY_SECONDS)

    @property
    def _has_room(self) -> bool:
        return len(self._blocks) < self._runner.jobs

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
            is_expected = isinstance(error, ArenaError | OSError | DatabaseError)
            text = for_terminal(str(error) if is_expected else repr(error))[:10_000]
            _log.error("Host failure: %s", text, exc_info=not is_expected)
            self._rest(key, _RETRY_SECONDS)
            close_old_connections()
            with suppress(DatabaseError):
                if not Failure.objects.filter(text=text).update(count=F("count") + 1, latest=timezone.now()):
                    Failure.objects.filter(pk__lte=Failure.objects.create(text=text).pk - _FAILURES_KEPT).delete()
