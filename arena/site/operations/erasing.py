"""Deleting a competition or an account, with its files. The rows go first, so that none is left without its files."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q

from arena.referee.chunks import pack
from arena.results.store import Results, log_path
from arena.site.competitions import admission, finals, teams
from arena.site.competitions.replays import boards_of
from arena.site.models import Competition, Failure, Invitation, Log, Match, Replay, Team, User, Version
from arena.site.refusal import Refused
from arena.site.submissions.uploads import discard_unused


def accounts_only_in(competition: Competition) -> list[User]:
    """The entrants who have no part in any other."""
    here = User.objects.filter(Q(member__competition=competition) | Q(invitation__competition=competition))
    others = Competition.objects.exclude(pk=competition.pk)
    elsewhere = User.objects.filter(Q(member__competition__in=others) | Q(invitation__competition__in=others))
    return list(
        User.objects.filter(pk__in=here.values("pk"), is_organiser=False).exclude(pk__in=elsewhere.values("pk"))
    )


def delete_competition(competition: Competition, with_accounts: bool) -> None:
    with _leaving_no_trace():
        competition = teams.locked_competition(competition)
        versions = Version.objects.filter(team__competition=competition)
        digests, number = set(versions.values_list("digest", flat=True)), competition.pk
        accounts = accounts_only_in(competition) if with_accounts else []
        _forget_failures(competition.teams.filter(is_house=False))
        competition.delete()
        for user in accounts:
            user.delete()
    for folder in settings.FOLDER.finals.glob(f"{number}-*"):
        shutil.rmtree(folder, ignore_errors=True)
    discard_unused(digests)


def delete_account(user: User) -> None:
    """A team that it leaves empty loses its name, code, logs and notes. Its moves stay, for others' ratings."""
    digests: set[str] = set()
    with _leaving_no_trace():
        for team in Team.objects.filter(members__user=user).order_by("competition"):
            team = teams.locked(team)
            if team.members.count() == 1:
                is_listed = admission.listed_teams(team.competition).contains(team)
                for each in (team, *Team.objects.filter(merged_into=team)):
                    digests.update(each.versions.values_list("digest", flat=True))
                    _erase_team(each, is_listed)
            teams.mark_stale(team.competition)
        Invitation.objects.filter(user=user).delete()
        user.delete()
    discard_unused(digests)


def _erase_team(team: Team, is_listed: bool) -> None:
    """Remove all that is the team's own, but keep what decides whether its matches count."""
    _forget_failures([team])
    if not team.versions.exists():
        team.delete()
        return
    if team.competition.has_final:
        _erase_from_final(team)
    for match in Match.objects.filter(places__version__team=team, replay__isnull=False).distinct().iterator():
        others = match.places.exclude(version__team=team).values_list("index", flat=True)
        boards = boards_of(match)
        if any(deal.notes for board in boards for deal in board.deals):
            (chunk,) = pack([board.with_notes_of(set(others), team.competition.settings.rules) for board in boards])
            Replay.objects.filter(match=match).update(records=chunk.records)
    Log.objects.filter(place__version__team=team).delete()
    team.versions.filter(status=Version.QUEUED).update(status=Version.FAILED)
    team.versions.update(message="", verdict="", log="", bench_evidence="")
    # No team can take a name with a slash.
    name, reason = f"deleted/{team.pk}", team.disqualified and "The reason was deleted with its members."
    Team.objects.filter(pk=team.pk).update(
        name=name,
        folded_name=name,
        is_erased=True,
        was_unlisted=not is_listed,
        active=None,
        extension=None,
        disqualified=reason,
    )


def _erase_from_final(team: Team) -> None:
    """Its name stays there, since the plan's hash binds it."""
    final, versions = team.competition.final, set(team.versions.values_list("pk", flat=True))
    if not (names := [entry["name"] for entry in final.entries if entry["version"] in versions]):
        return
    if not final.finished:
        text = f'Its team, "{team.name}", is in the final of {team.competition.name}. Delete it once that has ended.'
        raise Refused(text, HTTPStatus.CONFLICT)
    folder: Path = finals.folder_of(final)
    with Results(folder) as results:
        results.forget_what_is_private(names)
    for name in names:
        log_path(folder, name).write_bytes(b"")
    # Release 0.1 published these with every note. What is served is made afresh from the results.
    (folder / "final.zip").unlink(missing_ok=True)
    shutil.rmtree(folder / "report", ignore_errors=True)


def _forget_failures(of_teams: Collection[Team]) -> None:
    names = tuple(f"{team.name} v" for team in of_teams)
    for failure in Failure.objects.all():
        if failure.text.startswith(names):
            failure.delete()


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """SQLite would otherwise keep deleted rows in its free pages and its log."""
    with connection.cursor() as cursor:
        if is_sqlite := connection.vendor == "sqlite":
            cursor.execute("PRAGMA secure_delete = ON")
        with transaction.atomic():
            yield
        if is_sqlite and not connection.in_atomic_block:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
