"""What anyone may have of a final that has been played: its table, a zip and a report, without the teams' notes."""

import dataclasses
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arena.bots import cache
from arena.report.html.folder import write_report
from arena.results.final import FinalFile, hash_of, unzipped, write_download
from arena.results.store import Results
from arena.results.table import FolderFit
from arena.site.competitions.finals import folder_of
from arena.site.folder import put_in_place
from arena.site.models import Final, Version

DOWNLOAD, REPORT = "final.zip", "report"


def with_table(final: Final) -> Final:
    """The same final, with its table made again if a finalist has been disqualified or let back in since."""
    versions = {entry["name"]: entry["version"] for entry in final.entries}
    barred = Version.objects.filter(team__competition=final.competition_id).exclude(team__disqualified="")
    disqualified = set(barred.values_list("pk", flat=True))
    marks = {name: "disqualified" for name, version in versions.items() if version in disqualified}
    marks |= {entry["name"]: "filler" for entry in final.entries if entry["filler"]}
    if marks != final.marks:
        with Results(folder_of(final)) as results:
            fit = FolderFit(results, marks)
        # The fillers' one line has a name of its own, and they are all one version.
        house = next((entry["version"] for entry in final.entries if entry["filler"]), None)
        final.marks = marks
        final.standings, final.lines = (
            [dataclasses.asdict(row) | {"version": versions.get(row.name, house)} for row in rows]
            for rows in (fit.entries, fit.lines)
        )
        Final.objects.filter(pk=final.pk).update(marks=marks, standings=final.standings, lines=final.lines)
    return final


def public_folder(final: Final) -> Path:
    """It holds `DOWNLOAD` and `REPORT`, which are made from the stored results. Each table has a folder of its own."""
    editions = folder_of(final) / "public"
    folder = editions / hash_of(json.dumps(with_table(final).marks, sort_keys=True))[:16]
    if not folder.exists():
        with cache.lock(f"final-{final.competition.hash}"):
            if not folder.exists():
                editions.mkdir(exist_ok=True)
                _publish(final, folder)
    return folder


def notes_of(final: Final, name: str) -> Iterator[dict[str, Any]]:
    """One finalist's, with their moves numbered as in `arena replay`."""
    with Results(folder_of(final)) as results:
        for match in range(len(results.plan.matches)):
            if name not in (names := results.plan.names(match)):
                continue
            for board in results.boards_of(match):
                for rotation, deal in enumerate(board.with_notes_of({names.index(name)}, results.rules).deals):
                    where = {"match": match, "board": board.number, "rotation": rotation}
                    yield from (where | {"move": move, "text": text} for move, text in deal.notes)


def _publish(final: Final, folder: Path) -> None:
    competition = final.competition
    description = FinalFile(
        hash=competition.hash,
        secret=competition.secret,
        public_source=final.public_source,
        public_value=final.public_value,
        marks=final.marks or {},
        standings=[{key: value for key, value in row.items() if key != "version"} for row in final.standings],
    )
    with tempfile.TemporaryDirectory(dir=folder_of(final)) as scratch, Results(folder_of(final)) as results:
        draft = Path(scratch, folder.name)
        draft.mkdir()
        write_download(results, description, final.plan, Path(scratch, DOWNLOAD))
        put_in_place(Path(scratch, DOWNLOAD), draft / DOWNLOAD)
        # From the download, so that the pages hold nothing that it leaves out.
        with unzipped(draft / DOWNLOAD, Path(scratch)) as copy, Results(copy) as public:
            write_report(public).parent.rename(draft / REPORT)
        put_in_place(draft, folder)
