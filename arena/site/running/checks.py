"""Building and checking an upload, as `arena check` does."""

from django.db import transaction

from arena.limits import MB
from arena.report.checkup import checkup_text
from arena.site import teams
from arena.site.models import Version
from arena.site.uploads import bytes_left, snapshot_of
from arena.text import for_terminal
from arena.tournament.field import Field
from arena.tournament.jobs import Checked, CheckJob


def check_job(version: Version, sandbox: str) -> CheckJob:
    bots = {version.label: snapshot_of(version.digest, version.label)}
    room_mb = 1 + (bytes_left(version.team) + version.size) // MB
    return CheckJob(Field(bots, version.team.competition.settings, sandbox, is_strict=True, kept_mb=room_mb))


@transaction.atomic
def store_check(version: Version, checked: Checked) -> None:
    team = teams.locked(version.team)
    if not team.versions.filter(pk=version.pk, status=Version.QUEUED).exists():
        return
    if isinstance(checked.findings, str):
        version.status, version.verdict = Version.FAILED, for_terminal(checked.findings)
        if "--build-" in version.verdict:
            version.verdict += (
                "\n\nOn this site, builds have no network and fixed limits. Upload all that the bot needs."
            )
    else:
        checkup, conditions = checked.findings
        version.status = Version.PASSED if checkup.has_passed else Version.FAILED
        version.verdict = checkup_text(version.label, checkup, conditions)
        version.start_seconds = checkup.conduct.start_seconds
    version.log = for_terminal(checked.log.decode(errors="replace"))
    version.size = max(version.size, checked.size)
    version.save(update_fields=["status", "verdict", "log", "start_seconds", "size"])
    teams.settle_active(team)
