"""What every request passes through."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse

from arena.limits import MB
from arena.site.accounts import throttle
from arena.site.accounts.credentials import token_of
from arena.site.competitions.access import competition_at, own_team
from arena.site.refusal import Refused
from arena.site.submissions.uploads import require_room
from arena.site.views.errors import refusal_response

LARGEST_BODY = MB
"""Of anything but a bot."""
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
_API_DOCS_POLICY = f"{_POLICY}; img-src 'self' data:; style-src 'self' 'unsafe-inline'"


class Gate:
    """Refuses a request by its headers, before its body is read, and keeps pages to the site's own scripts."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        response["Content-Security-Policy"] = _API_DOCS_POLICY if request.path == "/api/docs" else _POLICY
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    def process_view(self, request: HttpRequest, view: object, args: object, kwargs: Any) -> HttpResponse | None:
        try:
            _admit(request, kwargs)
        except Refused as refusal:
            return refusal_response(request, refusal)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refusal_response(request, error) if isinstance(error, Refused) else None


def _admit(request: HttpRequest, arguments: dict[str, Any]) -> None:
    if "Transfer-Encoding" in request.headers:
        raise Refused("A request must state its Content-Length.", HTTPStatus.LENGTH_REQUIRED)
    size = int(request.headers.get("Content-Length") or 0)
    name = request.resolver_match.view_name if request.resolver_match else ""
    if request.method == "POST" and name in ("upload", "api:upload"):
        token = token_of(request)
        if not (user := request.user if name == "upload" else token and token.user) or not user.is_authenticated:
            raise Refused("Sign in first.", HTTPStatus.UNAUTHORIZED)
        team = own_team(user, competition_at(arguments["slug"]))
        require_room(user, team, size)
        throttle.UPLOADS.spend(team.pk)
    elif size > LARGEST_BODY:
        raise Refused(f"That is more than the limit of {LARGEST_BODY // MB} MB.", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
