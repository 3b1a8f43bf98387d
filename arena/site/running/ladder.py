"""The ladder's matches: choosing one, storing it, and pruning old replays."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import SystemRandom

import numpy as np
from django.db import transaction
from django.db.models import F, Sum

from arena.bots.workshop import BadBuild
from arena.referee.boards import ROTATIONS, board_key, new_seed
from arena.referee.records import Conduct
from arena.referee.table import Board
from arena.report.contracts import contract_tallies, merged
from arena.rules import FINE
from arena.sandbox.output import Output
from arena.site.admission import playing_teams
from arena.site.models import Competition, Log, Match, Replay, Version
from arena.site.running.leaderboard import TALLY_TYPE
from arena.site.running.matchmaking import Candidate, next_table
from arena.site.teams import outdate
from arena.site.uploads import snapshot_of
from arena.text import for_terminal
from arena.tournament.coordinator import STARTS_PER_BLOCK_SECONDS
from arena.tournament.field import Field
from arena.tournament.jobs import BlockJob, Outcome
from arena.tournament.stretch import Totals

BOARDS = 240
SECONDS = 10
"""Short, so that many different tables are played."""
_MOST_SECONDS = 60
STRIKES = 3
LOG_BYTES = 64 * 1024


def debut(competition: Competition, playing: Iterable[int]) -> list[int] | None:
    """A version's first match is against the house alone, so that no slow bot can keep it waiting for a rating."""
    teams = playing_teams(competition).filter(active__benched="").values_list("active", flat=True)
    newcomer = (
        teams.filter(is_house=False, active__boards=0).exclude(active__in=list(playing)).order_by("active").first()
    )
    return [newcomer, *[teams.get(is_house=True)] * 3] if newcomer else None


def next_match(competition: Competition, playing: Iterable[int]) -> list[int] | None:
    """`playing` has the versions in each match that is under way."""
    rows = {row["version"]: row for row in competition.leaderboard.rows}
    pending, candidates, house = Counter(playing), [], 0
    teams = playing_teams(competition).filter(active__benched="")
    for version, boards, is_house in teams.values_list("active", "active__boards", "is_house"):
        row = rows.get(version, {})
        width = None if row.get("low") is None else row["high"] - row["low"]
        if is_house:
            house = version
        else:
            candidates.append(
                Candidate(version, boards + BOARDS * pending[version], row.get("rating") is not None, width)
            )
    return next_table(candidates, house, competition.provisional_boards, competition.settled_boards, SystemRandom())


def match_job(competition: Competition, table: Sequence[int], sandbox: str) -> BlockJob:
    """The entries are named by their places. The seed is fresh, and is not kept."""
    versions = Version.objects.only("digest", "start_seconds", "boards").in_bulk(table)
    bots = {str(place): snapshot_of(versions[each].digest, f"version {each}") for place, each in enumerate(table)}
    seed = new_seed()
    boards = [Board(0, number, board_key(seed, 0, number), tuple(bots)) for number in range(BOARDS)]
    starting = STARTS_PER_BLOCK_SECONDS * max(version.start_seconds for version in versions.values())
    seconds = min(max(SECONDS, starting), _MOST_SECONDS) if all(each.boards for each in versions.values()) else SECONDS
    return BlockJob(Field(bots, competition.settings, sandbox, is_strict=True), boards, seconds)


def store_match(competition: Competition, table: Sequence[int], outcome: Outcome) -> None:
    (stretch,) = outcome.stretches
    totals, contracts = Totals.from_json(stretch.totals), contract_tallies(stretch.unpack())
    tally = totals.tally
    logs = [_log(outcome.logs[str(place)], outcome.conduct[str(place)]) for place in range(4)]
    with transaction.atomic():
        match = competition.matches.create(
            boards=tally.boards,
            replay_bytes=len(stretch.records) + sum(len(log.encode()) for log in logs),
            tally=np.array([*table, tally.boards, *tally.sums, *tally.products], TALLY_TYPE).tobytes(),
        )
        Replay.objects.create(match=match, records=stretch.records)
        for index, number in enumerate(table):
            conduct = outcome.conduct[str(index)]
            counts = {"chips": tally.sums[index], "bid": totals.bid[index], "made": totals.made[index]}
            counts["faults"] = tally.sums[4 + index] // FINE
            Log.objects.create(place=match.places.create(index=index, version_id=number, **counts), text=logs[index])
            version = Version.objects.filter(pk=number)
            version.update(
                **{name: F(name) + count for name, count in counts.items()},
                boards=F("boards") + tally.boards,
                cpu_seconds=F("cpu_seconds") + conduct.cpu_seconds,
                start_seconds=conduct.start_seconds,
                contracts=merged(version.values_list("contracts", flat=True).get(), contracts[index]),
                strikes=F("strikes") + 1 if 2 * counts["faults"] > ROTATIONS * tally.boards else 0,
            )
            if conduct.first_fault and version.filter(strikes__gte=STRIKES).exists():
                reason = (
                    f"It was fined in most deals of {STRIKES} matches running, last for: {conduct.first_fault.kind}."
                )
                _bench(number, reason)
        outdate(competition)


@transaction.atomic
def bench_unbuildable(competition: Competition, table: Sequence[int], error: BadBuild) -> None:
    """A build that passed its check is done again only if the cache or the toolchain has changed."""
    number = table[int(error.entry)]
    _bench(number, "It no longer builds.")
    Version.objects.filter(pk=number).update(verdict=for_terminal(str(error)))
    outdate(competition)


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


def _bench(number: int, reason: str) -> None:
    Version.objects.filter(pk=number, team__is_house=False).update(benched=reason)


def _log(printed: bytes, conduct: Conduct) -> str:
    output = Output(LOG_BYTES)
    output.write(printed)
    text = output.kept().decode(errors="replace")
    if fault := conduct.first_fault:
        where = f"board {fault.board}, rotation {fault.rotation}"
        text = f"First fault, in {where}: it {fault.summary} ({fault.kind}).\n{fault.evidence}\n\nIts output:\n{text}"
    return for_terminal(text)
