"""Running the site and its competitions."""

import os
import re
from http import HTTPStatus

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
from arena.site.views.helpers import SignedIn, page, posted, spreadsheet, typed_text
from arena.site.views.shown import digest, has_changed, note_saved, posted_since_saving, require_unchanged

_PER_PAGE = 100
_FAILURES = 10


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
        failures=Failure.objects.order_by("-latest")[:_FAILURES],
        users=Paginator(users, 25).get_page(request.GET.get("page")),
    )


@require_POST
@for_organisers
def clear_failures(request: SignedIn) -> HttpResponse:
    """Clear those that the page showed. Any others then take their place."""
    shown = [
        int(each) for each in request.POST.get("shown", "").split()[:_FAILURES] if re.fullmatch("[0-9]{1,18}", each)
    ]
    Failure.objects.filter(pk__in=shown).delete()
    return redirect("overview")


@require_POST
@for_organisers
def reject(request: SignedIn, number: int) -> HttpResponse:
    version = get_object_or_404(Version, pk=number)
    if version.status != Version.QUEUED:
        raise Refused(f"{version.label} has been checked meanwhile, so nothing was done.", HTTPStatus.CONFLICT)
    store_check(version, Checked("The server could not check it. Ask an organiser why."))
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
    typed = posted_since_saving(request)
    ask_the_server_first(typed, competition)
    with transaction.atomic():
        form = CompetitionForm(typed, instance=competition and teams.locked_competition(competition))
        if form.is_valid():
            saved = form.save()
            if not competition:
                uploads.seat_the_house(saved)
            teams.mark_stale(saved)
            if competition:
                note_saved(request, form.shown_once_saved)
            messages.success(request, form.report())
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
            if not row.filter(deadline__gt=timezone.now()).update(deadline=timezone.now()):
                raise Refused("It had closed already, so its deadline has not moved.", HTTPStatus.CONFLICT)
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
    shown = {
        "extension": f"{team.extension} {team.competition.time_zone}",
        "bench": list(team.versions.exclude(benched="").order_by("pk").values_list("pk", flat=True)),
    }
    if action in ("disqualify", "reinstate"):
        require_unchanged(request, "The team's disqualification", team.disqualified)
    elif action == "extend":
        require_unchanged(request, "The team's extension, or the time zone,", shown["extension"])
    elif action == "unbench":
        require_unchanged(request, "The team's bench", shown["bench"])
    form = ExtensionForm(team, request.POST if action == "extend" else None)
    if action in ("extend", "merge") and team.competition.has_final:
        raise Refused("The entries were frozen for the final.")
    if form.is_valid():
        Team.objects.filter(pk=number).update(extension=form.cleaned_data["extension"])
    elif action == "merge":
        users = [_user_named(name) for name in request.POST.get("users", "").replace(",", " ").split()]
        if not (moves := teams.moves_of_a_merge(team, users)):
            raise Refused("Name an account that is not yet in this team.")
        # The first form names only accounts, so it leads to a page that shows whom they bring and what they leave.
        if has_changed(request, now := digest(moves)):
            return page(request, "merge", competition=team.competition, team=team, moves=moves, shown=now)
        teams.merge(team, users)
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
        return page(request, "manage_team", competition=team.competition, shown=shown, **context)
    messages.success(request, "Saved.")
    return redirect("manage_team", number)


@for_organisers
def plan_final(request: SignedIn, slug: str) -> HttpResponse:
    competition = competition_at(slug)
    if competition.has_final:
        return redirect("final", slug)
    candidates, forecast = finals.candidates(competition), None
    form = FinalForm(competition, candidates, posted(request))
    terms = (competition.settings, competition.time_zone, competition.public_source, finals.announced_draw(competition))
    shown = digest(*terms, sorted(each.pk for each in candidates))
    if has_changed(request, shown):
        form.add_error(
            None, "The entries, the settings or the draw have changed since you opened that page. Look again."
        )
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
        shown=shown,
        why_not_frozen=finals.why_not_frozen(competition),
        announced=finals.announced_draw(competition),
    )


@for_organisers
def public_value(request: SignedIn, slug: str) -> HttpResponse:
    competition, form = competition_at(slug), PublicValueForm(posted(request))
    final = get_object_or_404(Final.objects.defer("plan"), competition=competition)
    require_unchanged(request, "The final's plan", final.plan_hash)
    if form.is_valid():
        try:
            finals.enter_public_value(competition, form.cleaned_data["public_value"])
            return redirect("final", slug)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    source = final.public_source
    hint = f"As it was drawn: {source}. Play begins at once. To correct it later throws the deals away, in public."
    words = {"title": "Enter the public value", "hint": hint, "button": "Start the final"}
    return page(request, "form", competition=competition, form=form, shown=final.plan_hash, **words)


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
