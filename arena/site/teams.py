"""Forming teams, and what organisers may do to them."""

from collections.abc import Sequence
from http import HTTPStatus

from django.db import IntegrityError, transaction
from django.utils import timezone

from arena.bots.bundled import BUNDLED
from arena.bots.manifest import clean_name
from arena.site import throttle
from arena.site.access import team_of
from arena.site.models import Competition, Invitation, Leaderboard, Member, Team, User, Version
from arena.site.models.competitions import new_code
from arena.site.refusal import Refused


def start_team(user: User, competition: Competition, name: str) -> Team:
    _require_free(user, competition)
    if competition.has_closed:
        raise Refused("The deadline has passed.", HTTPStatus.FORBIDDEN)
    try:
        name = clean_name(name)
    except ValueError as error:
        raise Refused(f"That cannot name a team, since {error}.") from None
    if name.casefold().partition("-")[0] in BUNDLED or name.startswith("."):
        raise Refused("That name is reserved.")
    try:
        with transaction.atomic():
            team = competition.teams.create(name=name, folded_name=name.casefold())
            Member.objects.create(competition=competition, user=user, team=team)
    except IntegrityError:
        raise Refused("There is already a team of that name.", HTTPStatus.CONFLICT) from None
    return team


def join_team(user: User, competition: Competition, code: str) -> Team:
    _require_free(user, competition)
    throttle.CODES.spend(user.pk)
    with transaction.atomic():
        teams = competition.teams.select_for_update().filter(is_house=False, merged_into=None)
        if not (team := teams.filter(join_code="".join(filter(str.isalnum, code.lower()))).first()):
            raise Refused("No team has that join code.", HTTPStatus.NOT_FOUND)
        if timezone.now() >= team.deadline:
            raise Refused("The deadline has passed.", HTTPStatus.FORBIDDEN)
        if team.members.count() >= competition.team_size:
            raise Refused("That team is full.", HTTPStatus.CONFLICT)
        Member.objects.get_or_create(competition=competition, user=user, defaults={"team": team})
    return team


@transaction.atomic
def leave_team(user: User, team: Team) -> None:
    team = locked(team)
    if team.versions.exists() or team.disqualified:
        # Otherwise one author could have several entries, which could then help each other.
        raise Refused("A team that has uploaded cannot be left. An organiser can merge teams.", HTTPStatus.FORBIDDEN)
    team.members.filter(user=user).delete()
    if not team.members.exists():
        team.delete()


def renew_code(team: Team) -> None:
    Team.objects.filter(pk=team.pk).update(join_code=new_code())


def may_enter(user: User, competition: Competition) -> bool:
    return competition.is_open or competition.invitations.filter(user=user).exists()


def accept(user: User, invitation: Invitation) -> None:
    if invitation.user == user:
        return
    if invitation.competition.invitations.filter(user=user).exists():
        raise Refused("You have already accepted another invitation to this competition.", HTTPStatus.CONFLICT)
    if not Invitation.objects.filter(pk=invitation.pk, user=None).update(user=user):
        raise Refused("That invitation has been accepted by another account.", HTTPStatus.CONFLICT)


@transaction.atomic
def merge(team: Team, users: Sequence[User]) -> None:
    """Move accounts into a team, with all their team-mates. Their old teams stop playing, but keep their records."""
    for user in users:
        old = team_of(user, team.competition)
        if old is None:
            Member.objects.create(competition=team.competition, user=user, team=team)
        elif old != team:
            old.members.update(team=team)
            Team.objects.filter(merged_into=old).update(merged_into=team)
            Team.objects.filter(pk=old.pk).update(merged_into=team, active=None)
    outdate(team.competition)


@transaction.atomic
def disqualify(team: Team, reason: str) -> None:
    """An empty reason lets the team back in."""
    Team.objects.filter(pk=team.pk).update(disqualified=reason)
    outdate(team.competition)


def locked(team: Team) -> Team:
    """The team as it now stands, held until the transaction ends."""
    return Team.objects.select_for_update().get(pk=team.pk)


def settle_active(team: Team) -> None:
    """Checks may end in any order, so this goes by the order of the uploads."""
    latest = team.uploads.filter(version__status=Version.PASSED).order_by("id").last()
    Team.objects.filter(pk=team.pk, merged_into=None).update(active=latest.version if latest else None)
    outdate(team.competition)


def outdate(competition: Competition) -> None:
    Leaderboard.objects.filter(competition=competition).update(is_stale=True)


def _require_free(user: User, competition: Competition) -> None:
    if not may_enter(user, competition):
        raise Refused("This competition is for a class list. Open the link that you were sent.", HTTPStatus.FORBIDDEN)
    if team_of(user, competition):
        raise Refused("You are already in a team.", HTTPStatus.CONFLICT)
