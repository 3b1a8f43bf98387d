"""Changing one person on a class list. The competition must be locked."""

from http import HTTPStatus

from arena.site.class_lists.changes import FIELD_NAMES, person_of
from arena.site.class_lists.reading import Person
from arena.site.competitions.teams import mark_stale
from arena.site.models import Invitation
from arena.site.models.competitions import new_code
from arena.site.refusal import Refused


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
