"""These views let an organiser delete a competition or an account, after showing what would be lost."""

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
from arena.site.views.shown import digest, require_unchanged


@for_organisers
def delete_competition(request: SignedIn, slug: str) -> HttpResponse:
    """Delete a competition once the organiser has typed its slug, and if asked, the accounts used only for it."""
    competition = competition_at(slug)
    form, accounts = DeletionForm(slug, posted(request)), erasing.accounts_only_in(competition)
    versions = Version.objects.filter(team__competition=competition, team__is_house=False).count()
    shown = digest(competition.pk, versions, [each.pk for each in accounts])
    require_unchanged(request, "What would be deleted", shown)
    if form.is_valid():
        erasing.delete_competition(competition, with_accounts="accounts" in request.POST)
        messages.success(request, f"{competition.name} is deleted.")
        return redirect("overview")
    context = {"form": form, "versions": versions, "accounts": accounts, "shown": shown}
    return page(request, "delete_competition", competition=competition, **context)


@for_organisers
def delete_account(request: SignedIn, number: int) -> HttpResponse:
    """Delete an entrant's account once the organiser has typed its name."""
    user = get_object_or_404(User, pk=number)
    if user.is_organiser:
        raise Refused("An organiser's account cannot be deleted. Another organiser can make it an entrant's first.")
    form = DeletionForm(user.username, posted(request))
    teams = Team.objects.filter(members__user=user).select_related("competition").order_by("pk")
    shown = digest([(team.pk, team.members.count() > 1) for team in teams])
    require_unchanged(request, "What would be deleted", shown)
    if form.is_valid():
        erasing.delete_account(user)
        messages.success(request, "The account is deleted.")
        return redirect("overview")
    return page(request, "delete_account", account=user, form=form, teams=teams, shown=shown)
