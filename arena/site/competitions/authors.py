"""This module records who was in each team when the final's plan was fixed.

The grading sheet and the final's places go by that record, whatever becomes of the teams afterwards.
"""

from django.db.models import Exists, OuterRef, QuerySet

from arena.site.models import Author, Competition, Invitation, Member, User


def record_authors(competition: Competition) -> None:
    """Record the members of every team that has a bot, finalist or not. The competition must be locked."""
    members = Member.objects.filter(competition=competition, team__active__isnull=False).order_by("pk")
    Author.objects.bulk_create(
        Author(competition=competition, user_id=user, version_id=version)
        for user, version in members.values_list("user", "team__active")
    )


def _listed_authors() -> QuerySet[Author]:
    """Return the authors who are now on the class list of their competition."""
    invitations = Invitation.objects.filter(competition=OuterRef("competition"), user=OuterRef("user"))
    return Author.objects.filter(Exists(invitations))


def keep_places_without(user: User) -> None:
    """Mark each team that this user alone keeps on a class list, so that the team keeps its place in the final.

    Call this before the user's account is deleted, which takes the user off every class list.
    """
    for author in _listed_authors().filter(user=user):
        if not _listed_authors().filter(version=author.version_id).exclude(user=user).exists():
            Author.objects.filter(pk=author.pk).update(was_last_listed=True)
