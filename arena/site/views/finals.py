"""These views show a final, and send its files. `planning.py` has the views that set a final up."""

import json
import re
import tempfile
from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.static import serve

from arena.report.html.replay_files import with_notes
from arena.report.text.final import terms_of
from arena.report.text.standings import stage_heading
from arena.results.store import Results, log_path
from arena.site.competitions import publishing
from arena.site.competitions.access import Visitor, competition_at, require_insider, team_of
from arena.site.competitions.finals import folder_of
from arena.site.models import Final, Team, User, Version
from arena.site.views.guards import signed_in
from arena.site.views.helpers import ROWS_PER_PAGE, SignedIn, attachment, page, spreadsheet


def final(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the final's terms and finalists or, once it has finished, the table of one stage."""
    competition = competition_at(slug)
    found = Final.objects.filter(competition=competition).defer("plan").first()
    if not found:
        return page(request, "final", competition=competition, final=None)
    team = team_of(request.user, competition)
    if found.finished:
        publishing.with_table(found)
    tables = found.stage_tables or [found.lines if found.finished else found.entries]
    stages = Paginator(tables, 1).get_page(request.GET.get("stage") or len(tables))
    return page(
        request,
        "final",
        competition=competition,
        final=found,
        terms=terms_of(competition.settings, found.outline),
        stage=stages.number,
        headings=[
            stage_heading(number, len(rows), found.left_out.get(str(number), ()))
            for number, rows in enumerate(found.stage_tables, 1)
        ],
        rows=Paginator(stages[0], ROWS_PER_PAGE).get_page(request.GET.get("page")),
        own=_entries_of(team, found),
    )


def plan(request: HttpRequest, slug: str) -> HttpResponse:
    """Send the final's plan, exactly as it was hashed."""
    found = get_object_or_404(Final.objects.exclude(plan=""), competition=competition_at(slug))
    return attachment(found.plan, f"{slug}-plan.json", "application/json")


def table(request: HttpRequest, slug: str) -> HttpResponse:
    """Send a finished final's table as CSV."""
    rows = publishing.with_table(_finished(slug)).standings
    # The stage is the newest column and goes last, so that scripts find the older columns where they were.
    stage_last = [dict(sorted(row.items(), key=lambda cell: cell[0] == "stage")) for row in rows]
    return spreadsheet(stage_last, f"{slug}-final.csv")


def download(request: HttpRequest, slug: str) -> FileResponse:
    """Send the zip from which anyone can verify a finished final."""
    path = publishing.public_folder(_finished(slug)) / publishing.DOWNLOAD
    return FileResponse(path.open("rb"), as_attachment=True, filename=f"{slug}-final.zip")


def report(request: HttpRequest, slug: str, path: str) -> HttpResponseBase:
    """Send one file of a finished final's report.

    The files are the same for everyone, except that a replay includes the notes that the visitor may read.
    """
    if len(path) > 100:
        raise Http404
    found = _finished(slug)
    folder = publishing.public_folder(found) / publishing.REPORT
    is_replay = re.fullmatch(r"replays/[0-9]+\.js", path) and (folder / path).is_file()
    if is_replay and (readable := _readable_entries(request.user, found)):
        with Results(folder_of(found)) as results:
            return HttpResponse(with_notes(folder / path, results, readable), "text/javascript")
    return serve(request, path, str(folder))


@signed_in
def log(request: SignedIn, slug: str, number: int) -> FileResponse:
    """Send what version `number` printed in the final, to its team or an organiser."""
    found = _finished(slug)
    path = log_path(folder_of(found), _own_entry(request.user, found, number))
    return FileResponse(path.open("rb"), as_attachment=True, content_type="text/plain; charset=utf-8")


@signed_in
def notes(request: SignedIn, slug: str, number: int) -> FileResponse:
    """Send the notes that version `number` wrote in the final, to its team or an organiser."""
    found = _finished(slug)
    name = _own_entry(request.user, found, number)
    # The whole file is made here, where `counters.py` limits how many are made at once. A stream would be made by the
    # web server's threads, with no such limit.
    file = tempfile.TemporaryFile(dir=settings.FOLDER.scratch)  # noqa: SIM115
    file.writelines(f"{json.dumps(note)}\n".encode() for note in publishing.notes_of(found, name))
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{slug}-notes.jsonl", content_type="application/jsonl")


def _finished(slug: str) -> Final:
    return get_object_or_404(Final.objects.defer("plan"), competition=competition_at(slug), finished__isnull=False)


def _own_entry(visitor: Visitor, found: Final, version: int) -> str:
    """Return a version's name in the final, provided that the visitor may see its logs and notes."""
    require_insider(visitor, get_object_or_404(Version, pk=version).team)
    for entry in found.entries:
        if entry["version"] == version:
            return str(entry["name"])
    raise Http404


def _readable_entries(visitor: Visitor, found: Final) -> set[str]:
    """Return the names of the finalists whose notes the visitor may read."""
    if isinstance(visitor, User) and visitor.is_organiser:
        return {entry["name"] for entry in found.entries}
    return {entry["name"] for entry in _entries_of(team_of(visitor, found.competition), found)}


def _entries_of(team: Team | None, found: Final) -> list[dict[str, Any]]:
    versions = set(team.versions.values_list("pk", flat=True)) if team else set()
    return [entry for entry in found.entries if entry["version"] in versions]
