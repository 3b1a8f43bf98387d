"""Removing what a site no longer needs."""

from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import F, Q, Sum
from django.utils import timezone

from arena.bots import cache
from arena.site.models import Attempt, ListDraft, Log, Match, Receipt, Replay, Version

_IDLE_BUILD_SECONDS = 3600


def remove_expired() -> None:
    Attempt.objects.filter(expires__lt=timezone.now()).delete()
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
    Receipt.objects.filter(expires__lt=timezone.now()).delete()
    ListDraft.objects.filter(created__lt=timezone.now() - timedelta(days=1)).delete()
    cache.prune()
    if settings.FOLDER.owns_cache:
        # A build may be far larger than its upload, and can be made again.
        wanted = Version.objects.filter(Q(team__active=F("pk")) | Q(status=Version.QUEUED))
        cache.prune_bots(_IDLE_BUILD_SECONDS, but=set(wanted.values_list("digest", flat=True)))


def prune_replays(budget_bytes: int) -> None:
    """Remove the oldest replays and logs, of all competitions, until the rest fit."""
    kept = Match.objects.filter(replay_bytes__gt=0)
    excess = (kept.aggregate(total=Sum("replay_bytes"))["total"] or 0) - budget_bytes
    while excess > 0 and (oldest := list(kept.order_by("pk").values_list("pk", "replay_bytes")[:500])):
        pruned = []
        for number, size in oldest:
            if excess > 0:
                pruned.append(number)
                excess -= size
        with transaction.atomic():
            Replay.objects.filter(match__in=pruned).delete()
            Log.objects.filter(place__match__in=pruned).delete()
            Match.objects.filter(pk__in=pruned).update(replay_bytes=0)
