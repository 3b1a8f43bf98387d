"""What the views share."""

import io
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from http import HTTPStatus
from typing import Any, TypeVar, cast

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_page

from arena.report.text.tables import write_csv
from arena.site.models import User
from arena.site.refusal import Refused

V = TypeVar("V", bound=Callable[..., Any])


class SignedIn(HttpRequest):
    """A request from someone who is signed in."""

    user: User


def for_organisers(view: V) -> V:
    @wraps(view)
    def guarded(request: SignedIn, **arguments: Any) -> Any:
        if not request.user.is_organiser:
            raise Refused("That is for organisers only.", HTTPStatus.FORBIDDEN)
        return view(request, **arguments)

    return cast(V, login_required(guarded))


def shared(view: V) -> V:
    """For a busy page that is the same for all: one thread draws it, and for a second everyone gets that."""
    cached, lock = cache_page(1)(view), threading.Lock()

    @wraps(view)
    def in_turn(*arguments: Any, **named: Any) -> Any:
        with lock:
            return cached(*arguments, **named)

    return cast(V, in_turn)


def page(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    """A form with errors makes it a bad request."""
    is_wrong = bool(getattr(context.get("form"), "errors", None))
    return render(
        request, f"site/{template}.html", context, status=HTTPStatus.BAD_REQUEST if is_wrong else HTTPStatus.OK
    )


def posted(request: HttpRequest) -> Any:
    """What to bind a form to."""
    return request.POST if request.method == "POST" else None


def require_unchanged(request: HttpRequest, what: str, now: object) -> None:
    """For a small form, whose hidden input `shown` has what it was about when it was drawn."""
    if request.POST.get("shown", str(now)) != str(now):
        text = f"{what} has changed since you opened that page, so nothing was done. Go back, reload it and look again."
        raise Refused(text, HTTPStatus.CONFLICT)


def plain_text(text: str | bytes) -> HttpResponse:
    return HttpResponse(text or "It printed nothing.\n", content_type="text/plain; charset=utf-8")


def attachment(content: str | bytes, name: str, content_type: str) -> HttpResponse:
    """`name` is made of slugs."""
    return HttpResponse(content, content_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})


def spreadsheet(rows: Sequence[Mapping[str, Any]], name: str) -> HttpResponse:
    file = io.StringIO()
    write_csv(rows, file)
    # Excel needs the BOM in order to read accents.
    return attachment(file.getvalue().encode("utf-8-sig"), name, "text/csv; charset=utf-8")
