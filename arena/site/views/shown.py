"""This module makes a form act only on the values that its page showed.

The page puts those values, or a digest of them, in a hidden input called `shown`. The view works them out again when
the form arrives, and refuses the form if they differ.
"""

from http import HTTPStatus
from typing import Any

from django.http import HttpRequest

from arena.site.refusal import Refused
from arena.text import hash_of

_SESSION_KEY = "saved-pages"
_MOST_PAGES = 10


def require_unchanged(request: HttpRequest, what: str, now: object) -> None:
    """Refuse the form unless `now` is what its page showed.

    `what` names the value, and begins the refusal's sentence.
    """
    if has_changed(request, now):
        text = f"{what} has changed since you opened that page, so nothing was done. Look at it again."
        raise Refused(text, HTTPStatus.CONFLICT)


def has_changed(request: HttpRequest, now: object) -> bool:
    """Whether the form's page showed something other than `now`. It is false for a script, which sends no `shown`."""
    return request.POST.get("shown", str(now)) != str(now)


def digest(*values: object) -> str:
    """Return a short stand-in for values that are too long for a hidden input."""
    return hash_of(repr(values))


def note_saved(request: HttpRequest, shown: object) -> None:
    """Remember what `shown` would be for the values that this page has just saved.

    The browser's Back button returns to the page with the saved values in its fields, but with the `shown` that the
    page was first drawn with. If that page is sent again, `posted_since_saving` replaces its outdated `shown`.
    """
    pages = [each for each in request.session.get(_SESSION_KEY, []) if each[0] != _page_of(request)]
    request.session[_SESSION_KEY] = [*pages, [_page_of(request), str(shown)]][-_MOST_PAGES:]


def posted_since_saving(request: HttpRequest) -> Any:
    """Return the data to bind a form to, or None if the request is not a POST.

    If the form's page has saved before, `shown` is replaced by the value that `note_saved` remembered.
    """
    if request.method != "POST":
        return None
    data = request.POST.copy()
    if "shown" in data:
        data["shown"] = dict(request.session.get(_SESSION_KEY, [])).get(_page_of(request), data["shown"])
    return data


def _page_of(request: HttpRequest) -> str:
    """Return a key for the one drawing of a page that this form came from."""
    # Django masks the CSRF token afresh for each page.
    return digest(request.path, request.POST.get("csrfmiddlewaretoken"))
