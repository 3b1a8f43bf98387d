"""The checks that every request passes through before it reaches its view."""

from collections.abc import Callable
from http import HTTPStatus
from pathlib import PurePosixPath
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import is_valid_path

from arena.limits import MB
from arena.site.accounts import receipts, same_account, throttle
from arena.site.accounts.credentials import token_of
from arena.site.competitions.access import competition_at, own_team
from arena.site.competitions.hiding import require_unhidden
from arena.site.refusal import Refused
from arena.site.submissions.uploads import require_room
from arena.site.views.errors import SentBack, refusal_response, refused_form

LARGEST_BODY = MB
"""No request's body may be larger than this, unless it uploads a bot."""
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"


class Gate:
    """The gate refuses a request by its headers, before its body is read, and turns any `Refused` into an answer.

    The gate also adds the Content-Security-Policy header, so that a page can load scripts only from this site.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            response = _wrong_method(request, response["Allow"])
        response["Content-Security-Policy"] = _POLICY
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    def process_view(self, request: HttpRequest, view: object, args: object, kwargs: Any) -> HttpResponse | None:
        # An upload names its account in its address, so it can be checked before its body is read. Most other forms
        # are checked later, by `signed_in` in `views/guards.py`.
        is_named = same_account.FIELD in request.GET and request.user.is_authenticated
        if is_named and (answer := same_account.refusal_of_another_account(request)):
            return answer
        try:
            _admit(request, kwargs)
        except Refused as refusal:
            return refusal_response(request, refusal)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refused_form(request, error) if isinstance(error, Refused) else None


class OnceOnly:
    """This middleware acts on a page's form only once, however often it is sent. It comes after the CSRF check."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        if receipt := vars(request).get("receipt"):
            receipts.settle(receipt, request, None if isinstance(response, SentBack) else response.get("Location"))
        return response

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        if request.method != "POST" or request.path.startswith("/api/") or "csrfmiddlewaretoken" not in request.POST:
            return None
        try:
            claimed = receipts.claim(request)
        except Refused as refusal:
            return refusal_response(request, refusal)
        if isinstance(claimed, HttpResponse):
            return claimed
        vars(request)["receipt"] = claimed
        return None


def _wrong_method(request: HttpRequest, allowed: str) -> HttpResponse:
    if request.method == "GET" and not request.path.startswith("/api/"):
        # This address takes only a form's POST, so a GET has probably come from the browser's history. The visitor is
        # sent to the nearest page above this address, which is usually the page that has the form.
        above = (f"{folder}/".replace("//", "/") for folder in PurePosixPath(request.path).parents)
        return HttpResponseRedirect(next(filter(is_valid_path, above)))
    response = refusal_response(request, Refused(f"That address takes only {allowed}.", HTTPStatus.METHOD_NOT_ALLOWED))
    response["Allow"] = allowed
    return response


def _admit(request: HttpRequest, arguments: dict[str, Any]) -> None:
    """Refuse a request that is too large, is for a hidden competition, or is an upload that may not be made."""
    if "Transfer-Encoding" in request.headers:
        raise Refused("A request must state its Content-Length.", HTTPStatus.LENGTH_REQUIRED)
    size = int(request.headers.get("Content-Length") or 0)
    name = request.resolver_match.view_name if request.resolver_match else ""
    require_unhidden(request, arguments)
    if request.method == "POST" and name in ("upload", "api:upload"):
        token = token_of(request)
        user = request.user if name == "upload" else token and token.user
        if not user or not user.is_authenticated:
            raise Refused("Sign in, and then choose the file again.", HTTPStatus.UNAUTHORIZED)
        team = own_team(user, competition_at(arguments["slug"]))
        require_room(user, team, size)
        throttle.UPLOADS.spend(team.pk)
    elif size > LARGEST_BODY:
        raise Refused(f"That is more than the limit of {LARGEST_BODY // MB} MB.", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
