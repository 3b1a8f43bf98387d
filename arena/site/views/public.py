"""What anyone may see."""

import functools
import re
import shutil
import tempfile
from collections import Counter
from http import HTTPStatus
from pathlib import Path
from typing import Any

from django.core.cache import cache
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from markdown_it import MarkdownIt
from markupsafe import Markup

from arena.bots.bundled import LANGUAGES, shipped
from arena.bots.kits import make_kit
from arena.play.explaining import VARIANTS
from arena.referee.boards import ROTATIONS
from arena.referee.records import BoardRecord
from arena.report.contracts import role_rows
from arena.site.competitions.access import competition_at, is_insider, visible_version
from arena.site.competitions.admission import exclusions
from arena.site.competitions.hiding import visible_competitions
from arena.site.competitions.history_chart import current_points, history_chart
from arena.site.competitions.listings import matches_of, scored_places
from arena.site.competitions.replays import boards_of, export_of, names_in, replay_of
from arena.site.competitions.runtimes import offered
from arena.site.models import Leaderboard, Match
from arena.site.operations.wheel import own_wheel
from arena.site.refusal import Refused
from arena.site.submissions.queue import progress_of
from arena.site.views.helpers import attachment, page, shared, spreadsheet
from arena.text import hash_of

ROWS_PER_PAGE = 100
_MATCHES_PER_PAGE = 25
_FAULTS_LISTED = 5


def home(request: HttpRequest) -> HttpResponse:
    return page(request, "home", competitions=visible_competitions(request).order_by("-deadline"))


def leaderboard(request: HttpRequest, slug: str) -> HttpResponse:
    """All strangers see the same page, so for a second they share one."""
    is_stranger = "sessionid" not in request.COOKIES
    return (_shared_leaderboard if is_stranger else _leaderboard)(request, slug)


def _leaderboard(request: HttpRequest, slug: str) -> HttpResponse:
    return page(request, "leaderboard", **_ladder(slug, request.GET.get("page", "")))


_shared_leaderboard = shared(_leaderboard)


@shared
def leaderboard_table(request: HttpRequest, slug: str) -> HttpResponse:
    """What an open leaderboard asks for every few seconds."""
    ladder = _ladder(slug, request.GET.get("page", ""))
    if request.GET.get("edition") == ladder["edition"]:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return HttpResponse(ladder["changing"], headers={"X-Edition": ladder["edition"]})


def _ladder(slug: str, number: str) -> dict[str, Any]:
    """All of a page that does not depend on its reader. It is read once a second, and drawn once for each edition."""
    number = number if number.isdecimal() and len(number) <= 3 else "1"
    key = hash_of(f"{slug}:{number}")
    if not (ladder := cache.get(key)):
        competition = competition_at(slug)
        board = Leaderboard.objects.filter(competition=competition)
        fit, final = board.values_list("edition", "competition__final").get()
        status = render_to_string("site/status.html", {"competition": competition})
        edition = hash_of(f"{competition.hash} {fit} {final} {status}")[:16]

        def drawn() -> str:
            rows = Paginator(board.get().rows, ROWS_PER_PAGE).get_page(number)
            return render_to_string("site/table.html", {"rows": rows, "competition": competition, "has_ended": final})

        table = Markup(cache.get_or_set(f"{edition}:{number}", drawn))
        ladder = {"competition": competition, "edition": edition, "table": table, "changing": Markup(status) + table}
        cache.set(key, ladder, 1)
    return dict(ladder)


def standings_csv(request: HttpRequest, slug: str) -> HttpResponse:
    return spreadsheet(competition_at(slug).leaderboard.rows, f"{slug}-ladder.csv")


def rules(request: HttpRequest, slug: str) -> HttpResponse:
    competition = competition_at(slug)
    settings = competition.settings
    variants = {str(variant): VARIANTS[variant] for variant in settings.rules.variants}
    return page(request, "rules", competition=competition, settings=settings, variants=variants)


def words(request: HttpRequest) -> HttpResponse:
    return page(request, "words", variants={str(variant): text for variant, text in VARIANTS.items()})


def full_rules(request: HttpRequest) -> HttpResponse:
    return page(request, "full_rules", text=_rules_html())


@functools.cache
def _rules_html() -> Markup:
    # Links to the manual's other pages would lead nowhere here.
    text = re.sub(r"\[([^]]*)\]\([^)#]+\.md[^)]*\)", r"\1", (shipped("docs") / "rules.md").read_text("utf-8"))
    # What may scroll sideways must be within the keyboard's reach.
    return Markup(re.sub("<(table|pre)>", r'<\1 tabindex="0">', MarkdownIt("js-default").render(text)))


def rules_file(request: HttpRequest, slug: str) -> HttpResponse:
    return attachment(competition_at(slug).settings.to_toml(), "rules.toml", "application/toml")


def start(request: HttpRequest, slug: str) -> HttpResponse:
    competition = competition_at(slug)
    languages = offered([name for name in competition.runtimes if name in LANGUAGES])
    return page(request, "start", competition=competition, languages=languages, wheel=own_wheel().name)


def wheel(request: HttpRequest, name: str) -> HttpResponse:
    if name != own_wheel().name:
        raise Refused("The site now runs another version. Its Get started page has the command.", HTTPStatus.NOT_FOUND)
    return attachment(own_wheel().content, name, "application/zip")


def kit(request: HttpRequest, language: str) -> HttpResponse:
    if language not in LANGUAGES:
        raise Http404
    return attachment(_kit_zip(language), f"{language}-kit.zip", "application/zip")


@functools.cache
def _kit_zip(language: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        make_kit(Path(folder, "mine"), language)
        return Path(shutil.make_archive(f"{folder}/kit", "zip", folder, "mine")).read_bytes()


def version(request: HttpRequest, number: int) -> HttpResponse:
    found = visible_version(request.user, number)
    competition, team = found.team.competition, found.team
    history = current_points(found)
    is_private = is_insider(request.user, team)
    others = team.versions.only("number", "status", "team").order_by("-number")
    return page(
        request,
        "version",
        competition=competition,
        version=found,
        row=next((row for row in competition.leaderboard.rows if row["version"] == found.pk), None),
        latest=history[-1] if history else None,
        chart=history_chart(history),
        contract_deals=sum(record.deals for record in role_rows(found.contracts).values()),
        is_insider=is_private,
        is_held_up=found.status == found.QUEUED and found.failures.exists(),
        progress=progress_of(found) if found.status == found.QUEUED else None,
        exclusion=exclusions(competition).get(team.pk),
        versions=others if is_private else others.filter(status=found.PASSED),
        matches=Paginator(matches_of(competition, found), 10).get_page(request.GET.get("page")),
    )


def matches(request: HttpRequest, slug: str) -> HttpResponse:
    competition = competition_at(slug)
    listed = Paginator(matches_of(competition), _MATCHES_PER_PAGE).get_page(request.GET.get("page"))
    return page(request, "matches", competition=competition, matches=listed)


def match(request: HttpRequest, number: int, board: int | None = None) -> HttpResponse:
    found = get_object_or_404(Match, pk=number)
    context: dict[str, Any] = {"competition": found.competition, "match": found}
    if board is None and re.fullmatch("[0-9]{1,9}", chosen := request.GET.get("board", "")):
        return redirect("replay", number, chosen)
    if board is not None:
        if board >= found.boards:
            raise Http404
        return page(request, "replay", board=board, **context)
    places = [
        (place, name, is_insider(request.user, place.version.team))
        for place, name in zip(scored_places().filter(match=found), names_in(found), strict=True)
    ]
    boards = boards_of(found)
    scores = [
        [sum(each.deals[turn].score(each.places(turn).index(place)) for turn in range(ROTATIONS)) for place in range(4)]
        for each in boards
    ]
    widest = sorted(enumerate(scores), key=lambda numbered: min(numbered[1]) - max(numbered[1]))[:10]
    return page(request, "match", places=places, widest=widest, faults=_faults(found, boards), **context)


def _faults(found: Match, boards: list[BoardRecord]) -> list[dict[str, Any]]:
    """Where each bot's first few are."""
    names, rules, faults = names_in(found), found.competition.settings.rules, []
    listed = Counter[str]()
    for board in boards:
        for rotation, deal in enumerate(board.deals):
            for seat, fault in {fault.seat: fault for fault in reversed(deal.faults)}.items():
                listed[name := names[board.places(rotation)[seat]]] += 1
                if listed[name] <= _FAULTS_LISTED:
                    place = {"rotation": rotation, "move": fault.move + 1}
                    place["goulash"] = board.goulash_of(rotation, rules, fault.move)
                    faults.append({"name": name, "kind": fault.kind, "board": board.number, "place": place})
    return faults


def match_lines(request: HttpRequest, number: int) -> HttpResponse:
    return attachment(export_of(request.user, number), f"match-{number}.jsonl", "application/jsonl")


def board_data(request: HttpRequest, number: int, board: int) -> JsonResponse:
    """For the viewer. The API has the same, but heeds no cookie."""
    return JsonResponse(replay_of(request.user, number, board))
