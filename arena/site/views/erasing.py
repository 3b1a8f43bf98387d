"""The pages that delete a competition or an account."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from arena.site.competitions.access import competition_at
from arena.site.forms import DeletionForm
from arena.site.models import Team, User, Version
from arena.site.operations import erasing
from arena.site.refusal import Refused
from arena.site.views.guards import for_organisers
from arena.site.views.helpers import SignedIn, page, posted


@for_organisers
def delete_competition(request: SignedIn, slug: str) -> HttpResponse:
    competition = competition_at(slug)
    form = DeletionForm(slug, posted(request))
    if form.is_valid():
        erasing.delete_competition(competition, with_accounts="accounts" in request.POST)
        messages.success(request, f"{competition.name} is deleted.")
        return redirect("overview")
    return page(
        request,
        "delete_competition",
        competition=competition,
        form=form,
        versions=Version.objects.filter(team__competition=competition, team__is_house=False).count(),
        accounts=len(erasing.accounts_only_in(competition)),
    )


@for_organisers
def delete_account(request: SignedIn, number: int) -> HttpResponse:
    user = get_object_or_404(User, pk=number)
    if user.is_organiser:
        raise Refused("An organiser's account cannot be deleted. Another organiser can make it an entrant's first.")
    form = DeletionForm(user.username, posted(request))
    if form.is_valid():
        erasing.delete_account(user)
        messages.success(request, "The account is deleted.")
        return redirect("overview")
    teams = Team.objects.filter(members__user=user).select_related("competition")
    return page(request, "delete_account", account=user, form=form, teams=teams)
