"""What has been played."""

from django.db import models
from django.utils import timezone

from arena.rules import FINE
from arena.site.models.accounts import User
from arena.site.models.competitions import Competition, Version


class Match(models.Model):
    """On the ladder. It exists only once all its rotations are done, and is never removed."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="matches")
    key = models.CharField(max_length=64, null=True, unique=True)
    """A hash of its first board, by which it is never stored twice. Release 0.1 kept none."""
    created = models.DateTimeField(default=timezone.now)
    counts = models.BooleanField(null=True, db_index=True)
    """Whether it is in the ratings and all other figures. None until the next fit."""
    boards = models.IntegerField()
    replay_bytes = models.IntegerField()
    """With the logs. Zero once they are pruned."""
    tally = models.BinaryField()
    """A row of `results.standings.Tallies`, with versions' ids for entries, in little-endian 64-bit numbers."""


class Place(models.Model):
    """One of the four versions in a match, and how it did."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="places")
    index = models.IntegerField()
    version = models.ForeignKey(Version, models.CASCADE, related_name="places")
    chips = models.IntegerField()
    bid = models.IntegerField()
    made = models.IntegerField()
    faults = models.IntegerField()
    contracts = models.JSONField(null=True)

    class Meta:
        ordering = ("index",)

    @property
    def fines(self) -> int:
        return self.faults * FINE


class Replay(models.Model):
    """A match's deals."""

    match = models.OneToOneField(Match, models.CASCADE, primary_key=True)
    records = models.BinaryField()
    """As in a results folder's chunk."""


class Log(models.Model):
    """What one place of a match printed."""

    place = models.OneToOneField(Place, models.CASCADE, primary_key=True)
    text = models.TextField()


class Leaderboard(models.Model):
    """The ladder's table, as of the latest fit."""

    competition = models.OneToOneField(Competition, models.CASCADE, primary_key=True)
    is_stale = models.BooleanField(default=True)
    edition = models.BigIntegerField(default=0)
    suspicions = models.JSONField(default=list)
    """For organisers alone. Each is a `Suspicion`, with the ids of its matches and of its two `teams`."""


class RatingPoint(models.Model):
    """A version's rating at one time."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="history")
    created = models.DateTimeField(default=timezone.now)
    boards = models.BigIntegerField()
    rating = models.FloatField()
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)


class Final(models.Model):
    """A competition's final, from when its plan is fixed."""

    competition = models.OneToOneField(Competition, models.CASCADE)
    entries = models.JSONField()
    """Each one's `name`, `version` and `digest`, and whether it is a `filler`, in order of digest."""
    matches = models.IntegerField()
    boards_per_match = models.IntegerField()
    """This and `matches` are the first stage's."""
    later_stages = models.JSONField(default=list)
    """Each one's size, matches and boards per match."""
    method = models.IntegerField(default=1)
    """The method of the fit when it was planned, which it keeps."""
    plan = models.TextField(blank=True)
    """A `FixedPlan`, exactly as it was hashed. Empty in a final that release 0.1 began."""
    plan_hash = models.CharField(max_length=64, blank=True)
    public_source = models.CharField(max_length=200, blank=True)
    draw_time = models.DateTimeField(null=True)
    public_value = models.CharField(max_length=200, blank=True)
    created = models.DateTimeField(default=timezone.now)
    deals_played = models.BigIntegerField(default=0)
    finished = models.DateTimeField(null=True)
    fined = models.JSONField(default=dict)
    """Why, for each entry that was to blame for a block that kept failing."""
    recounts = models.JSONField(default=dict)
    """For any finalist's name, the stages that are counted without its matches for as long as it is disqualified."""
    marks = models.JSONField(null=True)
    """With `left_out`, the rulings behind the fields below. Read all through `publishing.with_table`."""
    left_out = models.JSONField(default=dict)
    standings = models.JSONField(default=list)
    lines = models.JSONField(default=list)
    stage_tables = models.JSONField(default=list)
    """The rows of each stage, from the first. Empty if there is only one."""
    suspicions = models.JSONField(null=True)
    """For organisers alone, as on the ladder. None until they have been looked for."""

    @property
    def outline(self) -> list[list[int]]:
        """For each stage from the first: its size, its matches and the boards of one match."""
        return [[len(self.entries), self.matches, self.boards_per_match], *self.later_stages]

    @property
    def deals(self) -> int:
        return 4 * (
            self.matches * self.boards_per_match + sum(matches * boards for _, matches, boards in self.later_stages)
        )

    @property
    def awaits_value(self) -> bool:
        return bool(self.public_source and not self.public_value)

    @property
    def state(self) -> str:
        """Changes whenever abandoning it would come to mean something else."""
        return f"{self.pk} {self.awaits_value}"

    @property
    def is_drawn(self) -> bool:
        """Whether the time of its draw has come, after which its plan can never change."""
        return self.draw_time is not None and timezone.now() >= self.draw_time


class Author(models.Model):
    """A person who was in a team when the final's plan was fixed. The results of its version are their marks."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="authors")
    user = models.ForeignKey(User, models.SET_NULL, null=True)
    """None once the account is deleted."""
    version = models.ForeignKey(Version, models.CASCADE, related_name="authors")
    was_last_listed = models.BooleanField(default=False)
    """Whether the account was deleted while it alone kept its team on the class list. The team then stays on it."""


class Failure(models.Model):
    """Of the host. Repeats are counted in one row."""

    text = models.TextField()
    version = models.ForeignKey(Version, models.CASCADE, null=True, related_name="failures")
    """The version that it concerns, if it concerns only one."""
    count = models.IntegerField(default=1)
    latest = models.DateTimeField(default=timezone.now)
