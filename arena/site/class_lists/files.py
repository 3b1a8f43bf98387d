"""The cells of a class list, from a workbook or from text with commas, semicolons or tabs."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import charset_normalizer
import openpyxl
import xlrd

from arena.limits import MB
from arena.site.class_lists.columns import TITLE_LINES, known_headings
from arena.site.refusal import Refused

MOST_ROWS = 10_000
MOST_COLUMNS = 300
ENCODINGS = {
    "": "Unicode, or Western European",
    "mac_roman": "Western European, from an older Mac",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LARGEST_WORKBOOK_MB = 10
_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DELIMITERS = ",;\t"


class Row(NamedTuple):
    """One that is not empty."""

    line: int
    cells: list[str]


class Sheet(NamedTuple):
    """All that a file holds."""

    rows: list[Row]
    is_text: bool
    unread: list[str]
    """The names of a workbook's other sheets."""


def read_sheet(data: bytes, encoding: str = "") -> Sheet:
    """By its content, since Blackboard calls its text files .xls."""
    if not data.startswith((_XLSX, _XLS)):
        return Sheet(_filled(_text_rows(data, encoding)), True, [])
    try:
        with warnings.catch_warnings(action="ignore"):
            return _xlsx(data) if data.startswith(_XLSX) else _xls(data)
    except Refused:
        raise
    except Exception:
        # A damaged workbook brings errors of a dozen types.
        raise Refused("That is not a workbook that can be read. Save it as .xlsx or CSV, with no password.") from None


def _xlsx(data: bytes) -> Sheet:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _LARGEST_WORKBOOK_MB * MB:
            raise Refused(f"That workbook unpacks to more than {_LARGEST_WORKBOOK_MB} MB. Save it as CSV.")
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    first, *others = book.worksheets
    # Some programs state a size of one cell, whatever the sheet holds.
    first.reset_dimensions()
    rows = first.iter_rows(max_col=MOST_COLUMNS, values_only=True)
    numbered = ((line, row) for line, row in enumerate(rows, 1) if line > 2 * MOST_ROWS or any(row))
    return Sheet(_filled(numbered), False, [each.title for each in others])


def _xls(data: bytes) -> Sheet:
    book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), on_demand=True, ragged_rows=True)
    first = book.sheet_by_index(0)
    return Sheet(_filled(enumerate(map(first.row_values, range(first.nrows)), 1)), False, book.sheet_names()[1:])


def _text_rows(data: bytes, encoding: str) -> Iterator[tuple[int, list[str]]]:
    candidates = [encoding] if encoding else _USUAL_ENCODINGS
    if not (decoded := charset_normalizer.from_bytes(data, threshold=100, cp_isolation=candidates).best()):
        raise Refused('That is not text in those characters. In a spreadsheet, save it as .xlsx or "CSV UTF-8".')
    text = str(decoded)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=_delimiter(text), skipinitialspace=True)
    try:
        line = 1
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise Refused(
            f"Line {line} cannot be read as CSV. It may have a quotation mark that is never closed."
        ) from None


def _delimiter(text: str) -> str:
    """The one that gives the most known headings, or else the most cells."""
    start = text[: 64 * 1024]

    def merit(delimiter: str) -> tuple[int, int]:
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows = list(islice(filter(None, reader), TITLE_LINES))
        return max(map(known_headings, rows), default=0), sum(map(len, rows))

    return max(_DELIMITERS, key=merit)


def _filled(numbered: Iterable[tuple[int, Iterable[object]]]) -> list[Row]:
    rows = []
    for line, values in numbered:
        cells = [_text(value) for value in islice(values, MOST_COLUMNS)]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, cells))
        if len(rows) > MOST_ROWS + TITLE_LINES or line > 100 * MOST_ROWS:
            raise Refused(f"That list passes the limit of {MOST_ROWS:,} people.")
    if not rows:
        raise Refused("That list is empty.")
    return rows


def _text(value: object) -> str:
    """A workbook holds an id such as 1001 as a fraction."""
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    return "" if whole is None else str(whole).strip()
