"""This module decides who may see what. The pages and the API both ask it."""

from http import HTTPStatus

from django.contrib.auth.models import AnonymousUser
from django.http import Http404
from django.shortcuts import get_object_or_404

from arena.site.models import Competition, Match, Place, Team, User, Version
from arena.site.refusal import Refused

Visitor = User | AnonymousUser


def competition_at(slug: str) -> Competition:
    """Return the competition that has this slug, or raise `Http404`."""
    return get_object_or_404(Competition, slug=slug.replace("\0", ""))


def team_of(visitor: Visitor, competition: Competition) -> Team | None:
    """Return the visitor's team in the competition, or None if they have no team."""
    if not isinstance(visitor, User):
        return None
    return competition.teams.filter(members__user=visitor).first()


def own_team(visitor: Visitor, competition: Competition) -> Team:
    """Return the visitor's team in the competition. Raises `Refused` if they have no team."""
    if team := team_of(visitor, competition):
        return team
    raise Refused("Start or join a team first, on the competition's Team page.", HTTPStatus.FORBIDDEN)


def is_insider(visitor: Visitor, team: Team) -> bool:
    """Whether the visitor may see the team's code, logs and notes, as its members and the organisers may."""
    if not isinstance(visitor, User):
        return False
    return visitor.is_organiser or (team.merged_into or team).members.filter(user=visitor).exists()


def require_insider(visitor: Visitor, team: Team) -> None:
    """Raise `Refused` unless the visitor may see the team's code, logs and notes."""
    if not is_insider(visitor, team):
        raise Refused("Code, logs and notes are for their team and the organisers only.", HTTPStatus.FORBIDDEN)


def visible_version(visitor: Visitor, number: int) -> Version:
    """Return a version by its id, or raise `Http404`. Until it has passed its check, only insiders can see it."""
    version = get_object_or_404(Version.objects.select_related("team__competition"), pk=number)
    if version.status != Version.PASSED and not is_insider(visitor, version.team):
        raise Http404
    return version


def private_version(visitor: Visitor, number: int) -> Version:
    """Return a version by its id, provided that the visitor may see its code and logs."""
    version = visible_version(visitor, number)
    require_insider(visitor, version.team)
    return version


def log_of(visitor: Visitor, match: int, index: int) -> str:
    """Return what the bot in one place of a ladder match printed, provided that the visitor may see that."""
    place = get_object_or_404(Place, match=get_object_or_404(Match, pk=match), index=index)
    require_insider(visitor, place.version.team)
    if not hasattr(place, "log"):
        raise Refused("That log has been pruned.", HTTPStatus.GONE)
    return place.log.text
