"""Taking in a bot. Its files are on the disk before its row is, so a row always has its files."""

import shutil
import tempfile
from collections.abc import Mapping
from datetime import timedelta
from http import HTTPStatus
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from arena.bots.bundled import HOUSE_BOT
from arena.bots.snapshot import Snapshot, cached_snapshot, install, size_of, take_snapshot
from arena.errors import HostError, InputError
from arena.execution.field import StoredBots
from arena.limits import MB, Limits
from arena.site.competitions import teams
from arena.site.models import Competition, Leaderboard, Team, User, Version
from arena.site.refusal import Refused

FREE_DISK_MB = 1024
"""Uploads stop while there is still room for results."""
PACKING_BYTES = 4 * MB
"""What a zip and a form may add to the size of a bot's files."""


def uploads_left(team: Team) -> int:
    recent = team.uploads.filter(created__gt=timezone.now() - timedelta(days=1)).count()
    return max(0, team.competition.uploads_per_day - recent)


def bytes_left(team: Team) -> int:
    used: int = team.versions.aggregate(total=Sum("size"))["total"] or 0
    return max(0, team.competition.storage_mb * MB - used)


def require_open(user: User, team: Team) -> None:
    """Refuse unless this person may now change the team's entry."""
    competition = team.competition
    if not team.members.filter(user=user).exists():
        raise Refused("Only a team's own members can change its entry.", HTTPStatus.FORBIDDEN)
    teams.require_admitted(user, competition)
    if team.disqualified:
        raise Refused(f"Your team is disqualified: {team.disqualified}", HTTPStatus.FORBIDDEN)
    if timezone.now() >= team.deadline or competition.has_final:
        raise Refused("The deadline has passed.", HTTPStatus.FORBIDDEN)
    if competition.is_paused:
        raise Refused("The competition is paused.", HTTPStatus.FORBIDDEN)
    if not uploads_left(team):
        most = competition.uploads_per_day
        raise Refused(f"Your team has had its {most} uploads in the last 24 hours.", HTTPStatus.TOO_MANY_REQUESTS)


def obstacle(user: User, team: Team) -> str | None:
    """Why this member of the team cannot upload now."""
    try:
        require_open(user, team)
    except Refused as refusal:
        return str(refusal)
    return None


def require_room(user: User, team: Team, size: int) -> None:
    """Asked before an upload's body is read."""
    require_open(user, team)
    limit_mb = team.competition.settings.limits.bot_mb
    if size > limit_mb * MB + PACKING_BYTES:
        raise Refused(f"A bot may be {limit_mb} MB at most.", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    _require_storage(team, size)
    if shutil.disk_usage(settings.FOLDER.root).free < FREE_DISK_MB * MB + 3 * size:
        raise Refused("The site's disk is nearly full. Tell an organiser.", HTTPStatus.INSUFFICIENT_STORAGE)


def take_upload(user: User, team: Team, file: "UploadedFile[Any]") -> Version:
    require_open(user, team)
    snapshot = _snapshot_of_upload(file, team)
    size = size_of(snapshot.folder)
    _keep(snapshot)
    with transaction.atomic():
        team = teams.locked(team)
        require_open(user, team)
        _require_runtime(team.competition, snapshot.manifest.runtime)
        if not (version := team.versions.filter(digest=snapshot.digest).first()):
            _require_storage(team, size)
            version = team.versions.create(
                number=team.versions.count() + 1, digest=snapshot.digest, size=size, runtime=snapshot.manifest.runtime
            )
        elif version.status == Version.FAILED:
            # The host may since have added what it lacked.
            version.status = Version.QUEUED
            version.save(update_fields=["status"])
        _choose(user, team, version)
    return version


@transaction.atomic
def activate(user: User, version: Version) -> None:
    """Go back to an earlier version, which is the same as uploading it again."""
    team = teams.locked(version.team)
    require_open(user, team)
    _require_runtime(team.competition, version.runtime)
    if version.status != Version.PASSED:
        raise Refused("That version has not passed its check.", HTTPStatus.CONFLICT)
    _choose(user, team, version)


def seat_the_house(competition: Competition) -> None:
    """A competition keeps its own copy of the house bot, so that an upgrade cannot move the zero of its scale."""
    snapshot = take_snapshot(HOUSE_BOT, Limits().bot_mb)
    _keep(snapshot)
    team = competition.teams.create(name=HOUSE_BOT, folded_name=HOUSE_BOT, is_house=True)
    team.active = team.versions.create(
        number=1, digest=snapshot.digest, size=0, runtime=snapshot.manifest.runtime, status=Version.PASSED
    )
    team.save()
    Leaderboard.objects.create(competition=competition)


def stored_bots(digests: Mapping[str, str]) -> StoredBots:
    """By the entries' names."""
    return StoredBots(digests.keys, lambda name: _snapshot_of(digests[name], name))


def _snapshot_of(digest: str, name: str) -> Snapshot:
    source = settings.FOLDER.source_of(digest)
    while not (snapshot := cached_snapshot(name, "", digest)):
        try:
            install(digest, source)
        except (FileNotFoundError, ValueError):
            raise HostError(f"{source} is missing or damaged; restore it from a backup") from None
    return snapshot


def _choose(user: User, team: Team, version: Version) -> None:
    # A benched version gets another try, since the cause may have been mended. Its strikes stand.
    team.versions.filter(pk=version.pk).update(benched="", bench_evidence="")
    team.uploads.create(version=version, user=user)
    teams.settle_active(team)


def _require_runtime(competition: Competition, runtime: str) -> None:
    if runtime not in competition.runtimes:
        raise Refused(f"This competition does not take the {runtime} runtime, only: {', '.join(competition.runtimes)}.")


def _require_storage(team: Team, size: int) -> None:
    if size > bytes_left(team):
        text = f"That would pass your team's {team.competition.storage_mb} MB of storage. An organiser can raise it."
        raise Refused(text, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


def _snapshot_of_upload(file: "UploadedFile[Any]", team: Team) -> Snapshot:
    competition = team.competition

    def admit(snapshot: Snapshot, size: int) -> None:
        _require_runtime(competition, snapshot.manifest.runtime)
        if not team.versions.filter(digest=snapshot.digest).exists():
            _require_storage(team, size)

    name = "bot.py" if str(file.name).lower().endswith(".py") else "bot.zip"
    with tempfile.TemporaryDirectory(dir=settings.FOLDER.scratch) as folder:
        with Path(folder, name).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        try:
            return take_snapshot(
                copy.name, min(competition.settings.limits.bot_mb, competition.storage_mb), None, admit
            )
        except InputError as error:
            raise Refused(str(error).replace(copy.name, str(file.name))) from None


def _keep(snapshot: Snapshot) -> None:
    if not (source := settings.FOLDER.source_of(snapshot.digest)).exists():
        with settings.FOLDER.writing(source) as file:
            snapshot.write_zip(file)
