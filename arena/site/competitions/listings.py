"""The long lists that both the pages and the API show."""

from django.db.models import OuterRef, Prefetch, QuerySet, Subquery

from arena.site.models import Competition, Match, Place, RatingPoint, Team, Version


def matches_of(competition: Competition, version: Version | None = None) -> QuerySet[Match]:
    """Latest first, with their places."""
    long_fields = ["contracts", *(f"version__{name}" for name in Version.LONG_FIELDS)]
    places = Place.objects.select_related("version__team").defer(*long_fields)
    matches = competition.matches.defer("tally").order_by("-pk").prefetch_related(Prefetch("places", places))
    return matches.filter(pk__in=version.places.values("match")) if version else matches


def rated_versions(team: Team) -> QuerySet[Version]:
    """Latest first, each with the `rating`, `low` and `high` at the end of its history."""
    latest = RatingPoint.objects.filter(version=OuterRef("pk")).order_by("-pk")
    figures = {name: Subquery(latest.values(name)[:1]) for name in ("rating", "low", "high")}
    return team.versions.defer(*Version.LONG_FIELDS).annotate(**figures).order_by("-number")
