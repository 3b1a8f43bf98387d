"""A draft is an import that an organiser is still looking over.

The list does not change until the draft is finished.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from http import HTTPStatus

from arena.site.class_lists import changes
from arena.site.class_lists.columns import MEANINGS
from arena.site.class_lists.files import ENCODINGS, MOST_ROWS, Row, Sheet, is_workbook, read_sheet
from arena.site.class_lists.reading import HeadedSheet, Line, Person
from arena.site.competitions.teams import mark_stale
from arena.site.models import Competition, Invitation, ListDraft
from arena.site.refusal import Refused
from arena.text import for_terminal, hash_of

_SAMPLES = 3


def start_draft(competition: Competition, name: str, data: bytes) -> ListDraft:
    """Store an uploaded file as a draft. Raises `Refused` if the file cannot be read.

    Opening a workbook is costly, so it is done only here, and the cells are stored for the pages that follow.
    """
    sheet = read_sheet(data)
    cells = json.dumps([sheet.rows, sheet.unread]) if is_workbook(data) else ""
    return competition.list_drafts.create(name=for_terminal(name)[:200], data=data, workbook=cells)


def _sheet_of(draft: ListDraft, encoding: str) -> Sheet:
    if draft.workbook:
        rows, unread = json.loads(draft.workbook)
        return Sheet([Row(*row) for row in rows], False, unread)
    return read_sheet(bytes(draft.data), encoding)


class Preview:
    """A preview is what a draft, with the organiser's corrections, would do to the list as the list now stands."""

    def __init__(self, draft: ListDraft) -> None:
        self.draft = draft
        self.sheet = _sheet_of(draft, draft.encoding)
        self.headed = HeadedSheet.of(self.sheet)
        self.meanings: list[str] = draft.meanings or self.headed.guessed_meanings()
        listed = list(draft.competition.invitations.order_by("pk"))
        choices = {int(number): choice for number, choice in draft.choices.items()}
        self.changes = changes.changes_of(map(self._edited, self.headed.lines(self.meanings)), choices, listed)
        self.absent = changes.absent(self.changes, listed)
        self.counts = Counter(change.outcome for change in self.changes)

    @property
    def fingerprint(self) -> str:
        """A hash of all that the import would do, by which a page that is out of date is recognised."""
        outcomes = [(each.line.person, each.outcome, each.why, each.listed and each.listed.pk) for each in self.changes]
        return hash_of(repr((outcomes, [(each.pk, changes.person_of(each)) for each in self.absent])))

    @property
    def reading(self) -> str:
        """A text that changes whenever the columns' meanings or the encoding change."""
        return repr((self.meanings, self.draft.encoding))

    def columns(self) -> list[tuple[str, str, list[str]]]:
        """Return each column's heading, its meaning and its first few cells."""
        rows = [row.cells for row in self.headed.rows[: 5 * _SAMPLES]]
        return [
            (
                self.headed.headings[index] if self.headed.headings else f"Column {index + 1}",
                meaning,
                [row[index][:40] for row in rows if index < len(row) and row[index]][:_SAMPLES],
            )
            for index, meaning in enumerate(self.meanings)
        ]

    def correct(self, typed: Mapping[str, str]) -> bool:
        """Store in the draft whatever the organiser typed that differs from this preview.

        Return whether the columns' meanings or the encoding have changed, so that the file is now read in another way.
        This preview is not updated: make a new `Preview` to see the result.
        """
        draft = self.draft
        for change in self.changes:
            number, shown = change.line.number, change.line.person
            person = Person.of({field: typed.get(f"{field}-{number}", cell) for field, cell in shown._asdict().items()})
            # A cell that could not be stored is shown cut short, so it counts as edited only if it has been mended.
            if person != shown and not person.problem:
                edited = {field: cell for field, cell in person._asdict().items() if cell != getattr(shown, field)}
                draft.edits[str(number)] = draft.edits.get(str(number), {}) | edited
            choice = typed.get(f"choice-{number}", change.choice)
            if choice != change.choice and choice in (changes.TAKE, changes.SKIP, changes.SAME):
                draft.choices[str(number)] = choice
        meanings = [typed.get(f"column-{index}", meaning) for index, meaning in enumerate(self.meanings)]
        encoding = typed.get("encoding", draft.encoding)
        if not (set(meanings) <= MEANINGS.keys() and encoding in ENCODINGS):
            raise Refused("That form is damaged. Open the page again.")
        if twice := next((each for each in meanings if each not in ("", "kept") and meanings.count(each) > 1), None):
            raise Refused(f'Only one column can be "{MEANINGS[twice]}".')
        is_read_anew = (meanings, encoding) != (self.meanings, draft.encoding)
        # This raises `Refused`, before the encoding is stored, if the file cannot be read in that encoding.
        _sheet_of(draft, encoding)
        # In another encoding the headings read differently, so their meanings are guessed again.
        draft.meanings = meanings if encoding == draft.encoding else None
        draft.encoding = encoding
        draft.save(update_fields=["edits", "choices", "meanings", "encoding"])
        return is_read_anew

    def finish(self, removed: Iterable[Invitation]) -> None:
        """Import the rows, take the `removed` people off the list, and delete the draft.

        The competition must be locked.
        """
        competition = self.draft.competition
        for invitation in removed:
            invitation.delete()
        if competition.invitations.count() + self.counts["new"] > MOST_ROWS:
            raise Refused(f"That would pass the limit of {MOST_ROWS:,} people.", HTTPStatus.CONFLICT)
        changes.apply(competition, self.changes)
        mark_stale(competition)
        self.draft.delete()

    def _edited(self, line: Line) -> Line:
        edits = self.draft.edits.get(str(line.number))
        return line._replace(person=line.person._replace(**edits)) if edits else line
