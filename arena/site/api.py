"""The JSON API. It heeds tokens only, never cookies, so no other site can make a browser use it."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, NinjaAPI, Schema, Status, UploadedFile
from ninja.pagination import PageNumberPagination, paginate
from ninja.security import HttpBearer

from arena.site import schemas as out
from arena.site.accounts import credentials
from arena.site.competitions import teams
from arena.site.competitions.access import Visitor, competition_at, log_of, own_team, private_version, visible_version
from arena.site.competitions.listings import matches_of
from arena.site.competitions.publishing import with_table
from arena.site.competitions.replays import replay_of
from arena.site.models import Competition, Final, Match, Team, Token, Version
from arena.site.refusal import Refused
from arena.site.submissions import uploads
from arena.site.views.entrants import source_response
from arena.site.views.errors import refusal_response
from arena.site.views.helpers import plain_text
from arena.text import for_terminal


class WithToken(HttpRequest):
    """A request whose token has been checked."""

    auth: Token


class Bearer(HttpBearer):
    """Finds a request's token."""

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        return credentials.token_of(request)


class Pages(PageNumberPagination):
    """Cuts a long list into numbered pages."""

    class Input(Schema):
        page: int = Field(1, ge=1, le=10**9)
        page_size: int | None = Field(None, ge=1)


api = NinjaAPI(
    title="Solo Whist arena",
    description="Get a token from `POST /api/tokens` or your account's page, and send it as `Authorization: Bearer`.",
    auth=Bearer(),
    urls_namespace="api",
)
api.add_exception_handler(Refused, refusal_response)  # type: ignore[arg-type]
paged = paginate(Pages, page_size=100, max_page_size=100)


@api.post("/tokens", auth=None, response={201: out.NewToken}, tags=["account"], url_name="tokens")
def make_token(request: HttpRequest, body: out.Credentials) -> Any:
    user = credentials.checked_user(request, body.username, body.password)
    token, secret = credentials.new_token(user, for_terminal(body.name)[:80])
    return Status(201, {"id": token.pk, "token": secret})


@api.get("/tokens", response=list[out.TokenOut], tags=["account"], url_name="tokens")
def list_tokens(request: WithToken) -> Any:
    return request.auth.user.tokens.order_by("pk")


@api.delete("/tokens/{int:number}", response={204: None}, tags=["account"])
def revoke_token(request: WithToken, number: int) -> Any:
    get_object_or_404(request.auth.user.tokens, pk=number).delete()
    return Status(204, None)


@api.get("/me", response=out.Me, tags=["account"])
def me(request: WithToken) -> Any:
    user = request.auth.user
    return {"username": user.username, "token": request.auth.pk, "teams": Team.objects.filter(members__user=user)}


@api.get("/competitions", auth=None, response=list[out.CompetitionOut], tags=["competitions"])
@paged
def competitions(request: HttpRequest) -> Any:
    return Competition.objects.order_by("-pk")


@api.get("/competitions/{slug:slug}", auth=None, response=out.CompetitionOut, tags=["competitions"])
def competition(request: HttpRequest, slug: str) -> Any:
    return competition_at(slug)


@api.get("/competitions/{slug:slug}/rules", auth=None, tags=["competitions"])
def rules(request: HttpRequest, slug: str) -> HttpResponse:
    """The settings file for `--config`, as TOML."""
    return plain_text(competition_at(slug).settings.to_toml())


@api.get("/competitions/{slug:slug}/standings", auth=None, response=list[out.StandingOut], tags=["competitions"])
@paged
def standings(request: HttpRequest, slug: str) -> Any:
    return competition_at(slug).leaderboard.rows


@api.get("/competitions/{slug:slug}/final", auth=None, response=out.FinalOut, tags=["competitions"])
def final(request: HttpRequest, slug: str) -> Any:
    found = get_object_or_404(Final.objects.defer("plan"), competition=competition_at(slug))
    if not found.finished:
        return vars(found) | {"deals": found.deals, "secret": None, "standings": []}
    return vars(with_table(found)) | {"deals": found.deals, "secret": found.competition.secret}


@api.post("/competitions/{slug:slug}/team", response={201: out.TeamOut}, tags=["teams"], url_name="team")
def start_team(request: WithToken, slug: str, body: out.TeamName) -> Any:
    return Status(201, teams.start_team(request.auth.user, competition_at(slug), body.name))


@api.get("/competitions/{slug:slug}/team", response=out.TeamOut, tags=["teams"], url_name="team")
def team(request: WithToken, slug: str) -> Any:
    return own_team(request.auth.user, competition_at(slug))


@api.delete("/competitions/{slug:slug}/team", response={204: None}, tags=["teams"], url_name="team")
def leave_team(request: WithToken, slug: str) -> Any:
    teams.leave_team(request.auth.user, own_team(request.auth.user, competition_at(slug)))
    return Status(204, None)


@api.post("/competitions/{slug:slug}/team/join", response=out.TeamOut, tags=["teams"])
def join_team(request: WithToken, slug: str, body: out.JoinCode) -> Any:
    return teams.join_team(request.auth.user, competition_at(slug), body.code)


@api.get("/competitions/{slug:slug}/team/versions", response=list[out.VersionOut], tags=["teams"])
@paged
def versions(request: WithToken, slug: str) -> Any:
    return own_team(request.auth.user, competition_at(slug)).versions.defer("log", "verdict").order_by("-number")


@api.post("/competitions/{slug:slug}/uploads", response={201: out.VersionOut}, tags=["bots"])
def upload(request: WithToken, slug: str, file: File[UploadedFile]) -> Any:
    """A zip of a bot, or one .py file. Ask for the version's check until it is no longer queued."""
    user = request.auth.user
    return Status(201, Version.objects.get(pk=uploads.take_upload(user, own_team(user, competition_at(slug)), file).pk))


@api.get("/versions/{int:number}", auth=None, response=out.VersionOut, tags=["bots"])
def version(request: HttpRequest, number: int) -> Any:
    """Until it has passed its check, a version needs its team's token."""
    return visible_version(_visitor(request), number)


@api.get("/versions/{int:number}/check", response=out.CheckOut, tags=["bots"])
def check(request: WithToken, number: int) -> Any:
    return private_version(request.auth.user, number)


@api.get("/versions/{int:number}/source", tags=["bots"])
def source(request: WithToken, number: int) -> FileResponse:
    return source_response(private_version(request.auth.user, number))


@api.post("/versions/{int:number}/activate", response={204: None}, tags=["bots"])
def activate(request: WithToken, number: int) -> Any:
    uploads.activate(request.auth.user, private_version(request.auth.user, number))
    return Status(204, None)


@api.get("/competitions/{slug:slug}/matches", auth=None, response=list[out.MatchOut], tags=["matches"])
@paged
def matches(request: HttpRequest, slug: str, version: int | None = None) -> Any:
    return matches_of(competition_at(slug), None if version is None else get_object_or_404(Version, pk=version))


@api.get("/matches/{int:number}", auth=None, response=out.MatchOut, tags=["matches"])
def match(request: HttpRequest, number: int) -> Any:
    return get_object_or_404(Match, pk=number)


@api.get("/matches/{int:number}/boards/{int:board}", auth=None, response=dict[str, Any], tags=["matches"])
def board(request: HttpRequest, number: int, board: int) -> Any:
    """A board in all its rotations, as the replay viewer reads it. With a token, it has your team's notes."""
    return replay_of(_visitor(request), number, board)


@api.get("/matches/{int:number}/logs/{int:index}", tags=["matches"])
def log(request: WithToken, number: int, index: int) -> HttpResponse:
    return plain_text(log_of(request.auth.user, number, index))


def _visitor(request: HttpRequest) -> Visitor:
    """For what anyone may ask, and a token's owner is told more."""
    token = credentials.token_of(request)
    return token.user if token else AnonymousUser()
