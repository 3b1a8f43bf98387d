"""The long lists that both the pages and the API show."""

from django.db.models import Prefetch, QuerySet

from arena.site.models import Competition, Match, Place, Version


def matches_of(competition: Competition, version: Version | None = None) -> QuerySet[Match]:
    """Latest first, with their places."""
    long_fields = ["contracts", *(f"version__{name}" for name in Version.LONG_FIELDS)]
    places = Place.objects.select_related("version__team").defer(*long_fields)
    matches = competition.matches.defer("tally").order_by("-pk").prefetch_related(Prefetch("places", places))
    return matches.filter(pk__in=version.places.values("match")) if version else matches
