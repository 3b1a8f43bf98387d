"""The Python API's way to read a results folder, whatever its kind of run and whether or not it is finished."""

from __future__ import annotations

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena.errors import InputError
from arena.results.export import exported
from arena.results.plan import Kind
from arena.results.store import Results

if TYPE_CHECKING:
    from arena.results.comparison import Comparison
    from arena.results.standings import HeadToHead
    from arena.results.table import Standings


class Run:
    """A run's results. Each method reads the folder afresh, so it may be called while the play goes on."""

    # The statistics are imported where they are needed, which keeps an export quick to start and small.

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)

    @property
    def is_complete(self) -> bool:
        """Whether every planned board has been played."""
        with Results(self.folder) as results:
            return not results.unplayed()

    @property
    def is_comparison(self) -> bool:
        with Results(self.folder) as results:
            return results.plan.kind is Kind.COMPARISON

    def standings(self) -> Standings:
        """Return the table that `arena standings` prints."""
        from arena.results.table import standings_of

        with Results(self.folder) as results:
            return standings_of(results)

    def head_to_head(self, fillers_as_one: bool = False) -> list[HeadToHead]:
        """Compare every pair of entries once, with the higher placed of the two first."""
        from arena.results.table import FolderFit

        with Results(self.folder) as results:
            return FolderFit(results).every_pair(of_lines=fillers_as_one)

    def comparison(self) -> Comparison:
        """Return what `arena compare` prints. Raises `InputError` if the run is not a comparison."""
        from arena.results.comparison import comparison_of

        with Results(self.folder) as results:
            if results.plan.kind is not Kind.COMPARISON:
                raise InputError(f"{self.folder} is not a comparison")
            return comparison_of(results)

    def deals(self) -> Iterator[dict[str, Any]]:
        """Yield each deal, as a line of `arena export` has it."""
        with Results(self.folder) as results:
            yield from exported(results.plan, results.boards())

    def verify(self) -> int:
        """Referee every deal again, and return their number. A final's plan, seed and table are checked too.

        Raises `ArenaError` for the first thing that is wrong.
        """
        from arena.results.verify_final import is_final, verify_final
        from arena.results.verify_folder import verify_folder

        with Results(self.folder) as results:
            deals = verify_folder(results)
            if is_final(self.folder):
                verify_final(results, ())
            return deals
