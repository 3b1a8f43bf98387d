"""A form acts only for the account that its page was shown to.

A browser's tabs share one sign-in, so a page can stay open while another tab signs in as someone else. Every form
therefore names, in a hidden input, the account that its page was shown to. The `signed_in` decorator in
`views/guards.py` checks that name. A view without that decorator is not checked, unless the view itself calls
`refusal_of_another_account`.
"""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.backends.utils import csrf_input
from django.utils.functional import lazy
from django.utils.html import format_html
from django.utils.safestring import SafeString

FIELD = "account"


def form_inputs(request: HttpRequest) -> dict[str, object]:
    """Add a hidden input that names the account to the templates' `csrf_input`, which every form includes.

    This function is a context processor.
    """
    # The value is lazy, since a page that is shared by all visitors must not look at the session.
    return {"csrf_input": _lazy_inputs(request)}


def _inputs(request: HttpRequest) -> SafeString:
    return format_html(
        '{}<input type="hidden" name="{}" value="{}">', csrf_input(request), FIELD, request.user.get_username()
    )


_lazy_inputs = lazy(_inputs, SafeString, str)


def refusal_of_another_account(request: HttpRequest) -> HttpResponse | None:
    """Return a refusal if the form came from a page that was shown to another account, or None if the form may act.

    A script's request comes from no page and names no account, so it acts for whoever is signed in. An upload names its
    account in its address too, so that it can be refused before its body is read.
    """
    named = request.GET[FIELD] if FIELD in request.GET else request.POST.get(FIELD)
    if request.method != "POST" or named is None or named == (now := request.user.get_username()):
        return None
    before = f"for {named[:40]}" if named else "before anyone had signed in"
    since = f"signed in as {now}" if now else "signed out"
    text = f"Nothing was done. That page was opened {before}, and this browser is now {since}."
    # The form's own page may not be open to this account, and must not be filled with what the other one typed.
    return render(request, "site/refusal.html", {"text": text}, status=HTTPStatus.CONFLICT)
