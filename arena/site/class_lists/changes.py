"""What an import would do to a competition's list, row by row, and doing it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus

from arena.site.class_lists.reading import Line, Person
from arena.site.competitions.teams import mark_stale
from arena.site.models import Competition, Invitation
from arena.site.models.competitions import new_code
from arena.site.refusal import Refused

TAKE, SKIP, SAME = "take", "skip", "same"
"""What an organiser may say of a row. The last is that it is the same person as a namesake on the list."""
FIELD_NAMES = dict(zip(Person._fields, ("name", "email", "student id", "login"), strict=True))


def person_of(invitation: Invitation) -> Person:
    return Person(*(getattr(invitation, field) for field in Person._fields))


@dataclass
class Change:
    """One row's part in an import."""

    line: Line
    choice: str
    listed: Invitation | None = None
    """Who it updates."""
    namesake: Invitation | None = None
    """Who it might be, though nothing but the name says so."""
    obstacle: str = ""
    """Why it cannot be taken as it stands."""

    @property
    def is_taken(self) -> bool:
        return self.choice != SKIP and not self.obstacle

    @property
    def differences(self) -> dict[str, tuple[str, str]]:
        """By field, before and after. An empty cell removes nothing."""
        before = person_of(self.listed) if self.listed else self.line.person
        pairs = zip(Person._fields, before, self.line.person, strict=True)
        return {field: (old, new) for field, old, new in pairs if new and new != old}

    @property
    def outcome(self) -> str:
        if not self.is_taken:
            return "left out"
        return "new" if not self.listed else "changed" if self.differences else "unchanged"

    @property
    def why(self) -> str:
        if not self.is_taken:
            return self.obstacle or self.line.doubt or "You left it out."
        if self.namesake and not self.listed:
            return f"A namesake is already on the list: {', '.join(filter(None, person_of(self.namesake)))}."
        return " ".join(
            f'The {FIELD_NAMES[field]} was "{old}".' if old else f"The {FIELD_NAMES[field]} is added."
            for field, (old, _) in self.differences.items()
        )


def changes_of(lines: Iterable[Line], choices: Mapping[int, str], listed: Sequence[Invitation]) -> list[Change]:
    """No two rows come to one person, and a name alone joins two people only if nothing else tells them apart."""
    changes, names = [], dict[str, int]()
    for line in lines:
        first = line.number if line.person.keys else names.setdefault(line.person.name.casefold(), line.number)
        if first != line.number and not line.doubt:
            line = line._replace(doubt=f"Line {first} has the same name. Take this too if they are two people.")
        choice = choices.get(line.number) or (SKIP if line.doubt else TAKE)
        changes.append(Change(line, choice, obstacle=line.person.problem))
    _match_by_keys([change for change in changes if change.is_taken], listed)
    claimed = {change.listed for change in changes if change.is_taken}
    unmatched = [change for change in changes if change.is_taken and not change.listed]
    _match_by_names(unmatched, [each for each in listed if each not in claimed])
    return changes


def _match_by_keys(changes: Sequence[Change], listed: Sequence[Invitation]) -> None:
    by_key = {key: each for each in listed for key in person_of(each).keys}
    line_of: dict[object, int] = {}
    for change in changes:
        keys = change.line.person.keys
        found = list(dict.fromkeys(by_key[key] for key in keys if key in by_key))
        if repeated := next((key for key in keys if key in line_of), None):
            change.obstacle = f"Line {line_of[repeated]} has the same {FIELD_NAMES[repeated[0]]}."
        elif len(found) > 1:
            change.obstacle = f"It matches both {person_of(found[0]).label} and {person_of(found[1]).label}."
        elif found and found[0] in line_of:
            change.obstacle = f"Line {line_of[found[0]]} also matches {person_of(found[0]).label}."
        else:
            change.listed = found[0] if found else None
            line_of |= dict.fromkeys([*keys, *found], change.line.number)


def _match_by_names(changes: Sequence[Change], unclaimed: Sequence[Invitation]) -> None:
    by_name = defaultdict[str, list[Invitation]](list)
    for each in reversed(unclaimed):
        by_name[each.name.casefold()].append(each)
    for change in changes:
        person = change.line.person
        if not (person.name and (namesakes := by_name[person.name.casefold()])):
            continue
        has_keys = (bool(person.keys), bool(person_of(namesakes[-1]).keys))
        if not any(has_keys) or (len(namesakes) == 1 and not all(has_keys)):
            change.listed = namesakes.pop()
        elif not person.keys:
            change.obstacle = f"{len(namesakes)} people on the list have that name. Add its email or id."
        else:
            change.namesake = namesakes[-1]
            change.listed = namesakes.pop() if change.choice == SAME else None


def absent(changes: Iterable[Change], listed: Sequence[Invitation]) -> list[Invitation]:
    """Those on the list whom no row that is taken matches."""
    matched = {change.listed for change in changes if change.is_taken}
    return [each for each in listed if each not in matched]


def apply(competition: Competition, changes: Iterable[Change]) -> None:
    """The competition must be locked. People keep their links and their accounts."""
    new = []
    for change in (change for change in changes if change.is_taken):
        line, listed = change.line, change.listed
        cells = dict(listed.course_columns if listed else ()) | line.course_columns
        columns = [list(pair) for pair in cells.items()]
        if not listed:
            new.append(Invitation(competition=competition, course_columns=columns, **line.person._asdict()))
        elif change.differences or columns != listed.course_columns:
            fields = {field: after for field, (_, after) in change.differences.items()}
            Invitation.objects.filter(pk=listed.pk).update(course_columns=columns, **fields)
    Invitation.objects.bulk_create(new)


def save_person(invitation: Invitation, person: Person) -> None:
    if person.problem:
        raise Refused(person.problem)
    for other in invitation.competition.invitations.exclude(pk=invitation.pk):
        if shared := set(person.keys).intersection(person_of(other).keys):
            field = FIELD_NAMES[min(shared)[0]]
            raise Refused(f"{person_of(other).label} already has that {field}.", HTTPStatus.CONFLICT)
    # The grading sheet's copy of a cell follows it.
    renamed = {old: new for old, new in zip(person_of(invitation), person, strict=True) if old}
    invitation.course_columns = [[heading, renamed.get(cell, cell)] for heading, cell in invitation.course_columns]
    vars(invitation).update(person._asdict())
    invitation.save()


def renew_link(invitation: Invitation) -> None:
    """The old link stops working, and an account that accepted it is no longer on the list."""
    Invitation.objects.filter(pk=invitation.pk).update(code=new_code(), user=None)
    mark_stale(invitation.competition)


def remove_person(invitation: Invitation) -> None:
    mark_stale(invitation.competition)
    invitation.delete()
