"""Running the site and its competitions."""

import os

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import F
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from arena.errors import InputError
from arena.execution.jobs import Checked
from arena.site.accounts import credentials
from arena.site.competitions import admission, finals, hiding, sheets, suspicions, teams
from arena.site.competitions.access import competition_at
from arena.site.competitions.settings_form import CompetitionForm, ask_the_server_first
from arena.site.forms import ExtensionForm, FinalForm, PublicValueForm
from arena.site.models import Competition, Failure, Final, Team, User, Version
from arena.site.refusal import Refused
from arena.site.submissions import uploads
from arena.site.submissions.checks import store_check
from arena.site.views.guards import for_organisers
from arena.site.views.helpers import SignedIn, page, posted, require_unchanged, spreadsheet, typed_text

_PER_PAGE = 100


@for_organisers
def overview(request: SignedIn) -> HttpResponse:
    queue = Version.objects.filter(status=Version.QUEUED).select_related("team__competition").order_by("pk")
    users = User.objects.filter(username__contains=typed_text(request.GET.get("find", "")).casefold()).order_by(
        "username"
    )
    benched = Version.objects.filter(team__active=F("pk")).exclude(benched="").select_related("team__competition")
    return page(
        request,
        "overview",
        competitions=Competition.objects.order_by("-deadline"),
        queue=queue[:_PER_PAGE],
        queued=queue.count(),
        benched=benched.defer(*Version.LONG_FIELDS).order_by("-pk")[:_PER_PAGE],
        fining=Final.objects.exclude(fined={}).select_related("competition").only("fined", "competition__slug"),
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
        credentials.new_ticket(user, request.user, receipt := credentials.new_receipt())
        return redirect("secret", receipt)
    if user == request.user or action not in ("promote", "demote"):
        raise Refused("Organisers can change each other's role, but not their own.")
    with transaction.atomic():
        # In a fixed order, or two organisers who change each other at once would wait for each other.
        list(User.objects.filter(pk__in=(user.pk, request.user.pk)).order_by("pk").select_for_update(no_key=True))
        credentials.hold_unchanged(request.user)
        user.set_role(is_organiser=action == "promote")
    return redirect("overview")


@for_organisers
def edit(request: SignedIn, slug: str | None = None) -> HttpResponse:
    competition = competition_at(slug) if slug else None
    ask_the_server_first(posted(request), competition)
    with transaction.atomic():
        form = CompetitionForm(posted(request), instance=competition and teams.locked_competition(competition))
        if form.is_valid():
            saved = form.save()
            if not competition:
                uploads.seat_the_house(saved)
            teams.mark_stale(saved)
            messages.success(request, "Saved.")
            return redirect("manage", saved.slug)
    return page(request, "edit", form=form, **({"competition": competition} if competition else {}))


@for_organisers
def manage(request: SignedIn, slug: str) -> HttpResponse:
    competition = competition_at(slug)
    listed = (
        competition.teams.filter(is_house=False, is_erased=False)
        .select_related("active", "merged_into")
        .order_by("folded_name")
    )
    listed = listed.defer("active__log", "active__verdict").prefetch_related("members__user")
    return page(
        request,
        "manage",
        competition=competition,
        teams=Paginator(listed, _PER_PAGE).get_page(request.GET.get("page")),
        exclusions=admission.exclusions(competition),
        outsiders=set(admission.outsiders(competition).values_list("user", flat=True)),
        invited=competition.invitations.count(),
        **suspicions.shown_to_organisers(competition),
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
            with transaction.atomic():
                competition = teams.locked_competition(competition)
                require_unchanged(request, "The final", competition.has_final and competition.final.state)
                finals.abandon_final(competition)
        case "recount" | "restore" as action:
            name, stage = request.POST.get("finalist", ""), request.POST.get("stage", "")
            suspicions.set_recount(competition, name, stage, is_left_out=action == "recount")
        case "hide" | "show" as action:
            hiding.set_hidden(competition, action == "hide")
        case _:
            raise Refused("There is no such action.")
    return redirect("manage", slug)


@for_organisers
@transaction.atomic
def manage_team(request: SignedIn, number: int) -> HttpResponse:
    team = teams.locked(get_object_or_404(Team, pk=number, is_house=False, is_erased=False))
    if team.merged_into:
        raise Http404
    action = request.POST.get("action")
    if action in ("disqualify", "reinstate"):
        require_unchanged(request, "The team's disqualification", team.disqualified)
    elif action == "extend":
        require_unchanged(request, "The team's extension", team.extension)
    form = ExtensionForm(team, request.POST if action == "extend" else None)
    if action in ("extend", "merge") and team.competition.has_final:
        raise Refused("The entries were frozen for the final.")
    if form.is_valid():
        Team.objects.filter(pk=number).update(extension=form.cleaned_data["extension"])
    elif action == "merge":
        teams.merge(team, [_user_named(name) for name in request.POST.get("users", "").replace(",", " ").split()])
    elif action == "disqualify":
        if not 1 <= len(reason := typed_text(request.POST.get("reason", ""))) <= 300:
            raise Refused("Give a reason of up to 300 characters, which the team will see.")
        teams.disqualify(team, reason)
    elif action == "reinstate":
        teams.disqualify(team, "")
    elif action == "remove":
        teams.remove_member(request.user, team, request.POST.get("member", ""))
    elif action == "unbench":
        team.versions.update(benched="", bench_evidence="", strikes=0)
        teams.mark_stale(team.competition)
    else:
        versions = team.versions.defer(*Version.LONG_FIELDS).order_by("-number")
        context = {"team": team, "form": form, "versions": versions, "removable": teams.removable(request.user, team)}
        return page(request, "manage_team", competition=team.competition, **context)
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
        stages = form.cleaned_data["stages"] or finals.usual_stages(competition, finalists)
        try:
            forecast = finals.forecast(competition, finalists, form.cleaned_data["deals_each"], jobs, stages)
            if request.POST.get("action") == "start":
                finals.fix_plan(competition, finalists, forecast, form.draw)
                return redirect("final", slug)
        except (Refused, InputError) as refusal:
            form.add_error(None, str(refusal))
    return page(
        request,
        "plan_final",
        competition=competition,
        form=form,
        forecast=forecast,
        why_not_frozen=finals.why_not_frozen(competition),
        announced=finals.announced_draw(competition),
    )


@for_organisers
def public_value(request: SignedIn, slug: str) -> HttpResponse:
    competition, form = competition_at(slug), PublicValueForm(posted(request))
    if form.is_valid():
        try:
            finals.enter_public_value(competition, form.cleaned_data["public_value"])
            return redirect("final", slug)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    source = get_object_or_404(Final, competition=competition).public_source
    hint = f"As it was drawn: {source}. Play begins at once. To correct it later throws the deals away, in public."
    title, button = "Enter the public value", "Start the final"
    return page(request, "form", competition=competition, form=form, title=title, hint=hint, button=button)


@for_organisers
def grading_sheet(request: SignedIn, slug: str) -> HttpResponse:
    return spreadsheet(
        sheets.grading_sheet(competition_at(slug), request.build_absolute_uri("/")), f"{slug}-grading.csv"
    )


@for_organisers
def sources(request: SignedIn, slug: str) -> FileResponse:
    return FileResponse(sheets.final_sources(competition_at(slug)), as_attachment=True, filename=f"{slug}-sources.zip")


def _user_named(name: str) -> User:
    if user := User.objects.filter(username=User.normalize_username(typed_text(name))).first():
        return user
    raise Refused(f'There is no account called "{name}".')
