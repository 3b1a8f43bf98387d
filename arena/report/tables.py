"""The standings in each output format."""

import csv
import dataclasses
import json
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.ratings.fit import MIN_BOARDS
from arena.referee.boards import ROTATIONS
from arena.rules import FINE
from arena.text import for_markdown, for_spreadsheet, for_terminal
from arena.tournament.standings import Standing, Standings

_HEADINGS = ("Rank", "Bot", "Rating", "95% interval", "Deals", "Chips", "Bid", "Made", "Faults")
_UNLIMITED_WIDTH = 10_000


def write_standings(standings: Standings, form: str, file: TextIO) -> None:
    {"table": _table, "json": _json, "csv": _csv, "markdown": _markdown}[form](standings, file)


def _signed(value: float) -> str:
    return f"{value:+,.1f}" if round(value, 1) else "0.0"


def _cells(row: Standing, name: str) -> list[str]:
    interval = "too few deals"
    if row.low is not None and row.high is not None:
        # Enough places that the two ends never look the same.
        interval = f"{row.low:+.3f} to {row.high:+.3f}"
        if row.high - row.low >= 0.2:
            interval = f"{_signed(row.low)} to {_signed(row.high)}"
    rating = "-" if row.rating is None else _signed(row.rating)
    chips = f"{row.chips:+,}" if row.chips else "0"
    counts = (f"{count:,}" for count in (row.bid, row.made, row.faults))
    return [str(row.rank), name, rating, interval, f"{row.deals:,}", chips, *counts]


def _notes(standings: Standings) -> list[str]:
    notes = ["Rating: chips per 100 deals against the field's average."]
    if any(row.faults for row in standings.standings):
        notes.append(f"Each deal with a fault costs {FINE} chips, which count in Rating but not in Chips.")
    if any(row.low is None for row in standings.standings):
        notes.append(f"An interval needs {MIN_BOARDS * ROTATIONS} deals, or more in a run that is not complete.")
    if standings.deals < standings.deals_planned:
        notes.append(f"The run is not complete: {standings.deals:,} of {standings.deals_planned:,} deals.")
    if standings.unrated:
        notes.append(f"UNRATED: {standings.unrated}.")
    return notes


def _table(standings: Standings, file: TextIO) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in _HEADINGS:
        table.add_column(heading, justify="left" if heading == "Bot" else "right")
    for row in standings.standings:
        cells = [Text(cell) for cell in _cells(row, for_terminal(row.name))]
        cells[_HEADINGS.index("Rating")].stylize("bold")
        cells[-1].stylize("red" if row.faults else "")
        table.add_row(*cells)
    # A narrow terminal may wrap the lines, but no figure is ever cut short.
    console = Console(file=file, width=_UNLIMITED_WIDTH)
    console.print(table)
    console.print(Text("\n" + "\n".join(_notes(standings)), style="dim"))


def _json(standings: Standings, file: TextIO) -> None:
    print(json.dumps(dataclasses.asdict(standings), indent=2, allow_nan=False), file=file)


def _csv(standings: Standings, file: TextIO) -> None:
    writer = csv.DictWriter(
        file, [field.name for field in dataclasses.fields(Standing)] + ["unrated"], lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(
        dataclasses.asdict(row) | {"name": for_spreadsheet(row.name), "unrated": standings.unrated}
        for row in standings.standings
    )


def _markdown(standings: Standings, file: TextIO) -> None:
    rule = [":--" if heading == "Bot" else "--:" for heading in _HEADINGS]
    for cells in (_HEADINGS, rule, *(_cells(row, for_markdown(row.name)) for row in standings.standings)):
        print(f"| {' | '.join(cells)} |", file=file)
    print("\n" + " ".join(_notes(standings)), file=file)
