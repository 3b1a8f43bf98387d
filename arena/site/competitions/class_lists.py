"""Reading a class list, as a spreadsheet saves one."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from django.db import transaction

from arena.site.models import Competition, Invitation
from arena.site.refusal import Refused
from arena.spelling import plain
from arena.text import is_printable

MOST_LINES = 10_000
_LONGEST = 200
_MOST_COLUMNS = 1000
_TITLE_LINES = 10
_HEADINGS = {
    "name": ("name", "full_name", "student", "student_name"),
    "first": ("first_name", "firstname", "given_name", "forename"),
    "last": ("last_name", "lastname", "surname", "family_name"),
    "email": ("email", "e_mail", "email_address", "e_mail_address", "mail"),
    "student_id": ("id", "student_id", "student_number", "id_number"),
}


class Student(NamedTuple):
    """One row of a class list."""

    name: str
    email: str
    student_id: str

    @property
    def key(self) -> str:
        return (self.student_id or self.email or self.name).casefold()


def read_class_list(data: bytes) -> list[Student]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refused('That is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from None
    students: dict[str, Student] = {}
    try:
        for count, (line, student) in enumerate(_students(text), 1):
            if any(len(cell) > _LONGEST or not is_printable(cell) for cell in student):
                raise Refused(f"Line {line} has a control character, or a cell of more than {_LONGEST} characters.")
            if count > MOST_LINES:
                raise Refused(f"Line {line} passes the limit of {MOST_LINES:,}.")
            if students.setdefault(student.key, student) != student:
                raise Refused(f"Line {line} repeats {student.key}.")
    except csv.Error as error:
        raise Refused(f"That cannot be read as CSV: {error}.") from None
    if not students:
        raise Refused("That list has nobody on it.")
    return list(students.values())


@transaction.atomic
def invite(competition: Competition, students: list[Student]) -> int:
    """Add those who are not yet on the list, and return how many that is."""
    known = {Student(*row).key for row in competition.invitations.values_list(*Student._fields)}
    new = [Invitation(competition=competition, **each._asdict()) for each in students if each.key not in known]
    return len(Invitation.objects.bulk_create(new))


def _students(text: str) -> Iterator[tuple[int, Student]]:
    delimiter, heading_line, columns = _heading(text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    width = 0
    for row in reader:
        if reader.line_num <= heading_line:
            width = len(row)
            continue
        if not "".join(row).strip():
            continue
        if "".join(row[width:]).strip():
            raise Refused(
                f'Line {reader.line_num} has more cells than the headings; put quotes round any "{delimiter}".'
            )
        cells = {key: " ".join(row[index].split()) for key, index in columns.items() if index < len(row)}
        name = cells.get("name") or f"{cells.get('first', '')} {cells.get('last', '')}".strip()
        if any(student := Student(name, cells.get("email", "").lower(), cells.get("student_id", ""))):
            yield reader.line_num, student


def _heading(text: str) -> tuple[str, int, dict[str, int]]:
    """The delimiter and the line that give the most known headings, with their columns. A title may come first."""
    found = [
        (delimiter, number, _columns(row))
        for number, line in enumerate(islice(io.StringIO(text, newline=""), _TITLE_LINES), 1)
        for delimiter in ",;\t"
        for row in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    ]
    best = max(found, key=lambda each: len(each[2]), default=None)
    if not best or not best[2]:
        raise Refused("The list needs a line of headings, with any of: name, email, id.")
    return best


def _columns(row: list[str]) -> dict[str, int]:
    """The first column with each known heading."""
    keys = {name: key for key, names in _HEADINGS.items() for name in names}
    found = [keys.get(plain(cell[:_LONGEST])) for cell in row[:_MOST_COLUMNS]]
    return {key: found.index(key) for key in _HEADINGS if key in found}
