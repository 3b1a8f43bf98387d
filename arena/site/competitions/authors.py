"""A final's plan records who was in each team. Marks and places go by that record, whatever becomes of the teams."""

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
    """The authors who are now on the class list of their competition."""
    invitations = Invitation.objects.filter(competition=OuterRef("competition"), user=OuterRef("user"))
    return Author.objects.filter(Exists(invitations))


def keep_places_without(user: User) -> None:
    """Call this before an account leaves the class lists by being deleted, so that no team loses its place by that."""
    for author in _listed_authors().filter(user=user):
        if not _listed_authors().filter(version=author.version_id).exclude(user=user).exists():
            Author.objects.filter(pk=author.pk).update(was_last_listed=True)
