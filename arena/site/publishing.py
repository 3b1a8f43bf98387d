"""What anyone may have of a finished final: a zip and a report, both without the teams' notes."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arena.bots import cache
from arena.report.folder import write_report
from arena.site.finals import folder_of
from arena.site.folder import put_in_place
from arena.site.models import Final
from arena.tournament.final import FinalFile, unzipped, write_download
from arena.tournament.standings import Fit
from arena.tournament.store import Results

DOWNLOAD, REPORT = "final.zip", "report"


def public_folder(final: Final, fit: Fit | None = None) -> Path:
    """It holds `DOWNLOAD` and `REPORT`, and is made from the stored results and `final.standings` if it is missing."""
    folder = folder_of(final) / "public"
    if not folder.exists():
        with cache.lock(f"final-{final.competition.hash}"):
            if not folder.exists():
                _publish(final, folder, fit)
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


def _publish(final: Final, folder: Path, fit: Fit | None) -> None:
    competition = final.competition
    description = FinalFile(
        hash=competition.hash,
        secret=competition.secret,
        public_source=final.public_source,
        public_value=final.public_value,
        standings=[{key: value for key, value in row.items() if key != "version"} for row in final.standings],
    )
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, Results(folder.parent) as results:
        draft = Path(scratch, folder.name)
        draft.mkdir()
        write_download(results, description, final.plan, Path(scratch, DOWNLOAD))
        put_in_place(Path(scratch, DOWNLOAD), draft / DOWNLOAD)
        # From the download, so that the pages hold nothing that it leaves out.
        with unzipped(draft / DOWNLOAD, Path(scratch)) as copy, Results(copy) as public:
            write_report(public, fit=fit).parent.rename(draft / REPORT)
        put_in_place(draft, folder)
