"""What has been played."""

from django.db import models
from django.utils import timezone

from arena.site.models.competitions import Competition, Version


class Match(models.Model):
    """On the ladder. It exists only once all its rotations are done, and is never removed."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="matches")
    created = models.DateTimeField(default=timezone.now)
    boards = models.IntegerField()
    replay_bytes = models.IntegerField()
    """With the logs. Zero once they are pruned."""
    tally = models.BinaryField()
    """A row of `ratings.fit.Matches`, with versions' ids for entries, in little-endian 64-bit numbers."""


class Place(models.Model):
    match = models.ForeignKey(Match, models.CASCADE, related_name="places")
    index = models.IntegerField()
    version = models.ForeignKey(Version, models.CASCADE, related_name="places")
    chips = models.IntegerField()
    bid = models.IntegerField()
    made = models.IntegerField()
    faults = models.IntegerField()

    class Meta:
        ordering = ("index",)


class Replay(models.Model):
    match = models.OneToOneField(Match, models.CASCADE, primary_key=True)
    records = models.BinaryField()
    """As in a results folder's stretch."""


class Log(models.Model):
    place = models.OneToOneField(Place, models.CASCADE, primary_key=True)
    text = models.TextField()


class Leaderboard(models.Model):
    competition = models.OneToOneField(Competition, models.CASCADE, primary_key=True)
    is_stale = models.BooleanField(default=True)
    edition = models.BigIntegerField(default=0)
    rows = models.JSONField(default=list)


class RatingPoint(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="history")
    created = models.DateTimeField(default=timezone.now)
    boards = models.BigIntegerField()
    rating = models.FloatField()
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)


class Final(models.Model):
    competition = models.OneToOneField(Competition, models.CASCADE)
    entries = models.JSONField()
    """Each one's `name`, `version` and `digest`, in order of digest."""
    matches = models.IntegerField()
    boards_per_match = models.IntegerField()
    plan = models.TextField(blank=True)
    """A `FixedPlan`, exactly as it was hashed. Empty in a final that release 0.1 began."""
    plan_hash = models.CharField(max_length=64, blank=True)
    public_source = models.CharField(max_length=200, blank=True)
    draw_time = models.DateTimeField(null=True)
    public_value = models.CharField(max_length=200, blank=True)
    created = models.DateTimeField(default=timezone.now)
    deals_played = models.BigIntegerField(default=0)
    finished = models.DateTimeField(null=True)
    standings = models.JSONField(default=list)

    @property
    def deals(self) -> int:
        return 4 * self.matches * self.boards_per_match

    @property
    def awaits_value(self) -> bool:
        return bool(self.public_source and not self.public_value)

    @property
    def stage(self) -> str:
        """Changes whenever abandoning it would come to mean something else."""
        return f"{self.pk} {self.awaits_value}"

    @property
    def is_drawn(self) -> bool:
        """Whether the time of its draw has come, after which its plan can never change."""
        return self.draw_time is not None and timezone.now() >= self.draw_time


class Failure(models.Model):
    """Of the host. Repeats are counted in one row."""

    text = models.TextField()
    count = models.IntegerField(default=1)
    latest = models.DateTimeField(default=timezone.now)
