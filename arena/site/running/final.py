"""Playing a final. Its deals go in an ordinary results folder, so it goes on from wherever it was stopped."""

import dataclasses
import shutil
from collections import Counter

from django.utils import timezone

from arena.bots.manifest import Manifest
from arena.bots.workshop import BadBuild
from arena.report.folder import write_report
from arena.site.finals import download_of, folder_of
from arena.site.folder import put_in_place
from arena.site.models import Final
from arena.site.uploads import snapshot_of
from arena.tournament.coordinator import Coordinator
from arena.tournament.field import Field
from arena.tournament.final import Drawing, final_seed, unzipped, write_download
from arena.tournament.jobs import BlockJob, Outcome
from arena.tournament.schedule import schedule
from arena.tournament.standings import Fit
from arena.tournament.store import PLAN_FILE, Results

_BUILD_TRIES = 3


class FinalRun:
    def __init__(self, final: Final, sandbox: str, jobs: int) -> None:
        self._final, folder, competition = final, folder_of(final), final.competition
        bots = {entry["name"]: snapshot_of(entry["digest"], entry["name"]) for entry in final.entries}
        self._bots, self._failed_builds = bots, Counter[str]()
        field = Field(bots, competition.settings, sandbox, is_strict=True)
        seed = final_seed(competition.secret, [entry["digest"] for entry in final.entries], final.public_value)
        if not (folder / PLAN_FILE).exists():
            shutil.rmtree(folder, ignore_errors=True)
            Results.create(folder, field.plan(seed, schedule(len(bots), final.matches), final.boards_per_match)).close()
        self._results = Results(folder)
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
        final, competition = self._final, self._final.competition
        drawing = Drawing(
            hash=competition.hash,
            secret=competition.secret,
            public_source=competition.public_source,
            public_value=final.public_value,
        )
        draft = download_of(final).with_suffix(".draft")
        fit = Fit(self._results)
        table = [dataclasses.asdict(row) for row in fit.standings.standings]
        write_download(self._results, drawing, table, draft)
        # From the download, so that the pages hold nothing that it leaves out.
        with unzipped(draft) as folder, Results(folder) as public:
            write_report(public, fit=fit)
            shutil.copytree(folder / "report", folder_of(final) / "report", dirs_exist_ok=True)
        put_in_place(draft, download_of(final))
        versions = {entry["name"]: entry["version"] for entry in final.entries}
        rows = [row | {"version": versions[row["name"]]} for row in table]
        Final.objects.filter(pk=final.pk).update(standings=rows, finished=timezone.now(), deals_played=final.deals)

    def close(self) -> None:
        self.is_closed = True
        self._results.close()
