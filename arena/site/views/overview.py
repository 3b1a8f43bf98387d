"""These views are the Organise page, which covers the whole site, and the actions of its buttons."""

import re
from http import HTTPStatus

from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from arena.execution.jobs import Checked
from arena.site.accounts import credentials
from arena.site.models import Competition, Failure, Final, User, Version
from arena.site.refusal import Refused
from arena.site.submissions.checks import store_check
from arena.site.views.guards import for_organisers
from arena.site.views.helpers import ROWS_PER_PAGE, SignedIn, page, typed_text

_FAILURES = 10


@for_organisers
def overview(request: SignedIn) -> HttpResponse:
    """Show the competitions, the queue of checks, the benched bots, the host's failures and the accounts."""
    queue = Version.objects.filter(status=Version.QUEUED).select_related("team__competition").order_by("pk")
    find = typed_text(request.GET.get("find", "")).casefold()
    users = User.objects.filter(username__contains=find).order_by("username")
    benched = Version.objects.filter(team__active=F("pk")).exclude(benched="").select_related("team__competition")
    return page(
        request,
        "overview",
        competitions=Competition.objects.order_by("-deadline"),
        queue=queue[:ROWS_PER_PAGE],
        queued=queue.count(),
        benched=benched.defer(*Version.LONG_FIELDS).order_by("-pk")[:ROWS_PER_PAGE],
        fining=Final.objects.exclude(fined={}).select_related("competition").only("fined", "competition__slug"),
        failures=Failure.objects.order_by("-latest")[:_FAILURES],
        users=Paginator(users, 25).get_page(request.GET.get("page")),
    )


@require_POST
@for_organisers
def clear_failures(request: SignedIn) -> HttpResponse:
    """Delete the failures that the page showed. Any failures that it did not show then take their place."""
    shown = request.POST.get("shown", "").split()[:_FAILURES]
    Failure.objects.filter(pk__in=[int(each) for each in shown if re.fullmatch("[0-9]{1,18}", each)]).delete()
    return redirect("overview")


@require_POST
@for_organisers
def reject(request: SignedIn, number: int) -> HttpResponse:
    """Fail a version whose check is stuck in the queue."""
    version = get_object_or_404(Version, pk=number)
    if version.status != Version.QUEUED:
        raise Refused(f"{version.label} has been checked meanwhile, so nothing was done.", HTTPStatus.CONFLICT)
    store_check(version, Checked("The server could not check it. Ask an organiser why."))
    return redirect("overview")


@require_POST
@for_organisers
def change_user(request: SignedIn, number: int) -> HttpResponse:
    """Make a link that resets a user's password, or change whether the user is an organiser."""
    user = get_object_or_404(User, pk=number)
    if (action := request.POST.get("action")) == "reset":
        nonce = credentials.new_nonce()
        credentials.new_ticket(user, request.user, nonce)
        return redirect("secret", nonce)
    if user == request.user or action not in ("promote", "demote"):
        raise Refused("Organisers can change each other's role, but not their own.")
    with transaction.atomic():
        # The rows are locked in a fixed order, or two organisers who change each other at once would deadlock.
        list(User.objects.filter(pk__in=(user.pk, request.user.pk)).order_by("pk").select_for_update(no_key=True))
        credentials.hold_unchanged(request.user)
        user.set_role(is_organiser=action == "promote")
    return redirect("overview")
