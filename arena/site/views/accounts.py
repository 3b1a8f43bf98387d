"""Signing up and in, and one's own account."""

from django.contrib import messages
from django.contrib.auth import login, logout, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from arena.site.accounts import credentials, throttle
from arena.site.competitions import teams
from arena.site.forms import SignInForm, SignUpForm
from arena.site.models import Invitation, User
from arena.site.refusal import Refused
from arena.site.views.helpers import SignedIn, page, posted
from arena.text import for_terminal


def sign_up(request: HttpRequest) -> HttpResponse:
    form = SignUpForm(posted(request))
    if form.is_bound:
        throttle.SIGN_UPS.spend(throttle.address_of(request))
    if form.is_valid():
        login(request, _saved(form))
        return _onwards(request)
    return page(request, "form", form=form, title="Sign up", other=("sign_in", "I have an account"))


def sign_in(request: HttpRequest) -> HttpResponse:
    form = SignInForm(posted(request))
    status = None
    if form.is_valid():
        try:
            login(request, credentials.checked_user(request, **form.cleaned_data))
            return _onwards(request)
        except Refused as refusal:
            form.add_error(None, str(refusal))
            status = refusal.status
    hint = "If you have forgotten your password, an organiser can give you a link to set a new one."
    response = page(request, "form", form=form, title="Sign in", hint=hint, other=("sign_up", "I need an account"))
    response.status_code = status or response.status_code
    return response


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("home")


def ticket(request: HttpRequest, secret: str) -> HttpResponse:
    found = credentials.ticket_for(secret)
    form = SetPasswordForm(found.user, posted(request)) if found.user else SignUpForm(posted(request))
    if form.is_valid():
        with transaction.atomic():
            credentials.use_up(found)
            if isinstance(form, SignUpForm):
                form.instance.is_organiser = True
                user = _saved(form)
            else:
                user = _with_new_password(form)
        login(request, user)
        return redirect("home")
    title = f"Set a password for {found.user.username}" if found.user else "Make the organiser's account"
    return page(request, "form", form=form, title=title, button="Save")


def invitation(request: HttpRequest, code: str) -> HttpResponse:
    """Signing up from here is not throttled, since a whole class may do it at once from one address."""
    found = get_object_or_404(Invitation, code=code)
    if found.user and found.user != request.user:
        raise Refused("That invitation has been accepted. Sign in with the account that accepted it.")
    form = None if isinstance(request.user, User) else SignUpForm(posted(request))
    if request.method == "POST" and (not form or form.is_valid()):
        with transaction.atomic():
            user = _saved(form) if form else request.user
            assert isinstance(user, User)
            teams.accept(user, found)
        login(request, user)
        return redirect("team", found.competition.slug)
    hint = f"This invitation is for {found.name or found.email or found.student_id}."
    other = ("sign_in", "I have an account") if form else None
    title = f"Enter {found.competition.name}"
    return page(request, "form", form=form, title=title, hint=hint, button="Accept", other=other, onwards=request.path)


@login_required
def account(request: SignedIn) -> HttpResponse:
    form = PasswordChangeForm(request.user, posted(request))
    if form.is_bound:
        throttle.SIGN_INS_AS_ONE_USER.spend(request.user.pk)
    if form.is_valid():
        with transaction.atomic():
            credentials.hold_unchanged(request.user)
            update_session_auth_hash(request, _with_new_password(form))
        messages.success(request, "Your password is changed, and your tokens are revoked.")
        return redirect("account")
    return page(request, "account", form=form)


@require_POST
@login_required
def new_token(request: SignedIn) -> HttpResponse:
    secret = credentials.new_token(request.user, for_terminal(request.POST.get("name", ""))[:80].strip() or "token")[1]
    return page(request, "secret", title="Your new token", hint="Copy it now. It is not shown again.", secret=secret)


@require_POST
@login_required
def revoke_token(request: SignedIn, number: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=number).delete()
    return redirect("account")


def _with_new_password(form: "SetPasswordForm[User]") -> User:
    user = form.save(commit=False)
    # Nothing else, or a role that was lost in the meantime would come back.
    user.save(update_fields=["password"])
    return user


def _saved(form: SignUpForm) -> User:
    try:
        with transaction.atomic():
            user: User = form.save()
    except IntegrityError:
        raise Refused("That user name has just been taken.") from None
    return user


def _onwards(request: HttpRequest) -> HttpResponse:
    target = request.GET.get("next", "")
    is_safe = target.startswith("/") and url_has_allowed_host_and_scheme(target, None)
    return redirect(target if is_safe else "home")
