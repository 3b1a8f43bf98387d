"""Playing a final. Its deals go in an ordinary results folder, so it goes on from wherever it was stopped."""

import dataclasses
import shutil
from collections import Counter

from django.utils import timezone

from arena.bots.manifest import Manifest
from arena.bots.workshop import BadBuild
from arena.site.finals import folder_of
from arena.site.models import Final
from arena.site.publishing import public_folder
from arena.site.uploads import snapshot_of
from arena.tournament.coordinator import Coordinator
from arena.tournament.field import Field
from arena.tournament.final import FixedPlan, final_seed, seed_without_a_plan
from arena.tournament.jobs import BlockJob, Outcome
from arena.tournament.plan import Entry, Plan
from arena.tournament.schedule import schedule
from arena.tournament.standings import Fit
from arena.tournament.store import PLAN_FILE, Results

_BUILD_TRIES = 3


class FinalRun:
    def __init__(self, final: Final, sandbox: str, jobs: int) -> None:
        self._final, folder = final, folder_of(final)
        self._bots = {entry["name"]: snapshot_of(entry["digest"], entry["name"]) for entry in final.entries}
        self._failed_builds = Counter[str]()
        if not (folder / PLAN_FILE).exists():
            shutil.rmtree(folder, ignore_errors=True)
            Results.create(folder, dataclasses.replace(_seeded_plan(final), sandbox=sandbox)).close()
        self._results = Results(folder)
        field = Field(self._bots, self._results.plan.settings, sandbox, is_strict=True)
        self.coordinator = Coordinator(self._results, field, jobs)
        self.is_closed = False

    def store(self, job: BlockJob, outcome: Outcome) -> None:
        if self.is_closed:
            return
        try:
            self.coordinator.store(job, outcome)
            Final.objects.filter(pk=self._final.pk).update(deals_played=self.coordinator.deals_stored)
        except Exception:
            # Only the folder can now say what is stored, so it must be opened again.
            self.close()
            raise

    def give_back(self, job: BlockJob, error: Exception) -> None:
        self.coordinator.give_back(job)
        if isinstance(error, BadBuild):
            self._failed_builds[error.entry] += 1
            if self._failed_builds[error.entry] >= _BUILD_TRIES:
                # One bot may not stop the final, so it plays on as a bot that cannot start.
                self._bots[error.entry] = dataclasses.replace(
                    self._bots[error.entry], manifest=Manifest.model_validate({"run": "false"})
                )

    def publish(self) -> None:
        """The row changes last, so until all is ready nothing is shown."""
        final, fit = self._final, Fit(self._results)
        versions = {entry["name"]: entry["version"] for entry in final.entries}
        final.standings = [dataclasses.asdict(row) | {"version": versions[row.name]} for row in fit.standings.standings]
        public_folder(final, fit)
        Final.objects.filter(pk=final.pk).update(
            standings=final.standings, finished=timezone.now(), deals_played=final.deals
        )

    def close(self) -> None:
        self.is_closed = True
        self._results.close()


def _seeded_plan(final: Final) -> Plan:
    competition = final.competition
    if final.plan:
        seed = final_seed(competition.secret, final.plan_hash, final.public_value)
        return dataclasses.replace(FixedPlan.model_validate_json(final.plan).run, seed=seed)
    entries = [Entry(entry["name"], "", entry["digest"]) for entry in final.entries]
    seed = seed_without_a_plan(competition.secret, [entry.digest for entry in entries], final.public_value)
    return Plan.of(competition.settings, entries, schedule(len(entries), final.matches), final.boards_per_match, seed)
