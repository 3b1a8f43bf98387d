"""The long lists that both the pages and the API show."""

from django.db.models import F, OuterRef, Prefetch, QuerySet, Subquery

from arena.rules import FINE
from arena.site.models import Competition, Match, Place, RatingPoint, Team, Version


def scored_places() -> QuerySet[Place]:
    """The places of matches, each with its `score`: its chips less its fines, which is what says who did best."""
    long_fields = ["contracts", *(f"version__{name}" for name in Version.LONG_FIELDS)]
    places = Place.objects.select_related("version__team").defer(*long_fields)
    return places.annotate(score=F("chips") - FINE * F("faults"))


def matches_of(competition: Competition, version: Version | None = None) -> QuerySet[Match]:
    """The ladder's matches, the latest first, with their scored places."""
    places = scored_places()
    matches = competition.matches.defer("tally").order_by("-pk").prefetch_related(Prefetch("places", places))
    return matches.filter(pk__in=version.places.values("match")) if version else matches


def rated_versions(team: Team) -> QuerySet[Version]:
    """Latest first, each with the `rating`, `low` and `high` at the end of its history."""
    latest = RatingPoint.objects.filter(version=OuterRef("pk")).order_by("-pk")
    figures = {name: Subquery(latest.values(name)[:1]) for name in ("rating", "low", "high")}
    return team.versions.defer(*Version.LONG_FIELDS).annotate(**figures).order_by("-number")
