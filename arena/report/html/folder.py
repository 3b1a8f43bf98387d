"""Putting a new report in the place of the old."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.errors import InputError
from arena.report.html.pages import write_pages
from arena.report.html.replay_files import INDEX, BoardKey
from arena.results.store import Results


def write_report(results: Results, asked: Sequence[BoardKey] = ()) -> Path:
    """Returns the first page. The old report stays until the new one is whole."""
    target = results.folder / "report"
    if target.exists() and not (target.is_dir() and ((target / INDEX).is_file() or not any(target.iterdir()))):
        raise InputError(f"{target} is not a report of the arena's; move it away and run again")
    with TemporaryDirectory(prefix=".report-", dir=results.folder) as scratch:
        draft = Path(scratch, "new")
        draft.mkdir()
        write_pages(results, draft, asked)
        if target.exists() or target.is_symlink():
            target.rename(Path(scratch, "old"))
        draft.rename(target)
    return target / "index.html"
