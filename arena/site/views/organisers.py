"""Running the site and its competitions."""

import os

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from arena.report.figures import counted
from arena.site import accounts, class_lists, finals, sheets, teams, uploads
from arena.site.access import competition_at
from arena.site.forms import CompetitionForm, ExtensionForm, FinalForm
from arena.site.models import Competition, Failure, Team, User, Version
from arena.site.refusal import Refused
from arena.site.running.checks import store_check
from arena.site.views.helpers import SignedIn, for_organisers, page, posted, spreadsheet
from arena.text import for_terminal
from arena.tournament.jobs import Checked

_PER_PAGE = 100


@for_organisers
def overview(request: SignedIn) -> HttpResponse:
    queue = Version.objects.filter(status=Version.QUEUED).select_related("team__competition").order_by("pk")
    users = User.objects.filter(username__contains=_typed(request.GET.get("find", "")).casefold()).order_by("username")
    return page(
        request,
        "overview",
        competitions=Competition.objects.order_by("-deadline"),
        queue=queue[:_PER_PAGE],
        queued=queue.count(),
        failures=Failure.objects.order_by("-latest")[:10],
        users=Paginator(users, 25).get_page(request.GET.get("page")),
    )


@require_POST
@for_organisers
def clear_failures(request: SignedIn) -> HttpResponse:
    Failure.objects.all().delete()
    return redirect("overview")


@require_POST
@for_organisers
def reject(request: SignedIn, number: int) -> HttpResponse:
    store_check(get_object_or_404(Version, pk=number), Checked("The server could not check it. Ask an organiser why."))
    return redirect("overview")


@require_POST
@for_organisers
def change_user(request: SignedIn, number: int) -> HttpResponse:
    user = get_object_or_404(User, pk=number)
    if (action := request.POST.get("action")) == "reset":
        hint = f"Give this link to {user.username}. It works once, within {accounts.TICKET_DAYS} days."
        link = request.build_absolute_uri(accounts.new_ticket(user))
        return page(request, "secret", title="A link to set a password", hint=hint, secret=link)
    if user == request.user or action not in ("promote", "demote"):
        raise Refused("Organisers can change each other's role, but not their own.")
    User.objects.filter(pk=number).update(is_organiser=action == "promote")
    return redirect("overview")


@for_organisers
def edit(request: SignedIn, slug: str | None = None) -> HttpResponse:
    competition = competition_at(slug) if slug else None
    form = CompetitionForm(posted(request), instance=competition_at(slug) if slug else None)
    if not form.is_valid():
        return page(request, "edit", form=form, **({"competition": competition} if competition else {}))
    with transaction.atomic():
        saved = form.save()
        if not competition:
            uploads.seat_the_house(saved)
        teams.outdate(saved)
    return redirect("manage", saved.slug)


@for_organisers
def manage(request: SignedIn, slug: str) -> HttpResponse:
    competition = competition_at(slug)
    listed = competition.teams.filter(is_house=False).select_related("active", "merged_into").order_by("folded_name")
    listed = listed.defer("active__log", "active__verdict").prefetch_related("members__user")
    return page(
        request,
        "manage",
        competition=competition,
        teams=Paginator(listed, _PER_PAGE).get_page(request.GET.get("page")),
        invited=competition.invitations.count(),
        accepted=competition.invitations.exclude(user=None).count(),
    )


@require_POST
@for_organisers
def change_competition(request: SignedIn, slug: str) -> HttpResponse:
    competition = competition_at(slug)
    row = Competition.objects.filter(pk=competition.pk)
    match request.POST.get("action"):
        case "pause" | "resume" as action:
            row.update(is_paused=action == "pause")
        case "close":
            row.filter(deadline__gt=timezone.now()).update(deadline=timezone.now())
        case "abandon":
            finals.abandon_final(competition)
        case "invite" if "file" in request.FILES:
            students = class_lists.read_class_list(request.FILES["file"].read())  # type: ignore[union-attr]
            added = counted(class_lists.invite(competition, students), "person", "people")
            messages.success(request, f"Added {added}. Each one's link is in the grading sheet.")
        case _:
            raise Refused("There is no such action.")
    return redirect("manage", slug)


@for_organisers
def manage_team(request: SignedIn, number: int) -> HttpResponse:
    team = get_object_or_404(Team, pk=number, is_house=False, merged_into=None)
    action = request.POST.get("action")
    form = ExtensionForm(team, request.POST if action == "extend" else None)
    if action in ("extend", "merge") and team.competition.has_final:
        raise Refused("The entries were frozen for the final.")
    if form.is_valid():
        Team.objects.filter(pk=number).update(extension=form.cleaned_data["extension"])
    elif action == "merge":
        teams.merge(team, [_user_named(name) for name in request.POST.get("users", "").replace(",", " ").split()])
    elif action == "disqualify":
        if not (reason := _typed(request.POST.get("reason", ""))[:300]):
            raise Refused("Give a reason, which the team will see.")
        teams.disqualify(team, reason)
    elif action == "reinstate":
        teams.disqualify(team, "")
    elif action == "unbench":
        team.versions.update(benched="", strikes=0)
        teams.outdate(team.competition)
    else:
        versions = team.versions.defer("log", "verdict", "contracts").order_by("-number")
        return page(request, "manage_team", competition=team.competition, team=team, form=form, versions=versions)
    messages.success(request, "Saved.")
    return redirect("manage_team", number)


@for_organisers
def plan_final(request: SignedIn, slug: str) -> HttpResponse:
    competition = competition_at(slug)
    if competition.has_final:
        return redirect("final", slug)
    candidates, forecast = finals.candidates(competition), None
    form = FinalForm(competition, candidates, posted(request))
    if form.is_valid():
        chosen = set(form.cleaned_data["finalists"])
        finalists = [each for each in candidates if each.pk in chosen]
        jobs = int(os.environ.get("ARENA_JOBS", 1))
        forecast = finals.forecast(competition, finalists, form.cleaned_data["deals_each"], jobs)
        if request.POST.get("action") == "start":
            finals.start_final(competition, finalists, forecast, form.cleaned_data.get("public_value", ""))
            return redirect("final", slug)
    hindrance = finals.hindrance(competition)
    return page(request, "plan_final", competition=competition, form=form, forecast=forecast, hindrance=hindrance)


@for_organisers
def grading_sheet(request: SignedIn, slug: str) -> HttpResponse:
    return spreadsheet(
        sheets.grading_sheet(competition_at(slug), request.build_absolute_uri("/")), f"{slug}-grading.csv"
    )


@for_organisers
def sources(request: SignedIn, slug: str) -> FileResponse:
    return FileResponse(sheets.final_sources(competition_at(slug)), as_attachment=True, filename=f"{slug}-sources.zip")


def _typed(text: str) -> str:
    return for_terminal(" ".join(text.split()))


def _user_named(name: str) -> User:
    if user := User.objects.filter(username=User.normalize_username(_typed(name))).first():
        return user
    raise Refused(f'There is no account called "{name}".')
