"""Rows of results in each output format."""

import csv
import json
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.text import for_markdown, for_spreadsheet, for_terminal

_UNLIMITED_WIDTH = 10_000


def write_json(value: object, file: TextIO) -> None:
    print(json.dumps(value, indent=2, allow_nan=False), file=file)


def write_csv(rows: Sequence[Mapping[str, Any]], file: TextIO) -> None:
    """Write rows under the first row's keys. Text is escaped so that a spreadsheet cannot take it for a formula."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerows([map(for_spreadsheet, row) for row in rows[:1]])
    writer.writerows(
        [for_spreadsheet(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in rows
    )


def write_table(rows: Sequence[Mapping[str, str]], words: Sequence[str], form: str, file: TextIO) -> None:
    """Write rows, each of which has its cells by heading, for a terminal or as Markdown.

    The columns named in `words` hold text, and are aligned left. The others hold figures, and are aligned right.
    """
    headings = list(rows[0])
    if form == "markdown":
        rule = [":--" if heading in words else "--:" for heading in headings]
        body = ([for_markdown(cell) if heading in words else cell for heading, cell in row.items()] for row in rows)
        file.writelines(f"| {' | '.join(cells)} |\n" for cells in (headings, rule, *body))
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(heading, justify="left" if heading in words else "right")
    for row in rows:
        table.add_row(*(Text(for_terminal(cell), _style(heading, cell)) for heading, cell in row.items()))
    # A narrow terminal may wrap the lines, but no figure is ever cut short.
    Console(file=file, width=_UNLIMITED_WIDTH).print(table)


def write_lines(lines: Sequence[str], form: str, file: TextIO, style: str = "") -> None:
    """Write lines of text, escaped for a terminal or for Markdown. `style` is a style of Rich's, for a terminal."""
    if form == "markdown":
        print("\n".join(map(for_markdown, lines)), file=file)
    else:
        Console(file=file, width=_UNLIMITED_WIDTH).print(Text(for_terminal("\n".join(lines)), style))


def _style(heading: str, cell: str) -> str:
    if heading == "Faults" and cell != "0":
        return "red"
    return "bold" if heading in ("Rating", "Difference") else ""
