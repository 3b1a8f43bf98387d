"""These views show the ladder's matches and their replays, which anyone may see."""

import re
from collections import Counter
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect

from arena.referee.boards import ROTATIONS
from arena.referee.records import BoardRecord
from arena.site.competitions.access import competition_at, is_insider
from arena.site.competitions.listings import matches_of, scored_places
from arena.site.competitions.replays import boards_of, export_of, names_in, replay_of
from arena.site.models import Match
from arena.site.views.helpers import attachment, page

_MATCHES_PER_PAGE = 25
_FAULTS_LISTED = 5


def matches(request: HttpRequest, slug: str) -> HttpResponse:
    """List a competition's matches, the latest first."""
    competition = competition_at(slug)
    listed = Paginator(matches_of(competition), _MATCHES_PER_PAGE).get_page(request.GET.get("page"))
    return page(request, "matches", competition=competition, matches=listed)


def match(request: HttpRequest, number: int, board: int | None = None) -> HttpResponse:
    """Show a match's result, its faults and the ten boards with the widest spread or, given a board, its replay."""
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
    scores = [[_score(each, place) for place in range(4)] for each in boards]
    widest = sorted(enumerate(scores), key=lambda numbered: min(numbered[1]) - max(numbered[1]))[:10]
    return page(request, "match", places=places, widest=widest, faults=_faults(found, boards), **context)


def _score(board: BoardRecord, place: int) -> int:
    """Return what the bot in one place of a match scored over all the rotations of a board."""
    return sum(board.deals[rotation].score(board.places(rotation).index(place)) for rotation in range(ROTATIONS))


def _faults(found: Match, boards: list[BoardRecord]) -> list[dict[str, Any]]:
    """Return where each bot's first few faults are. Only a bot's first fault in a deal is listed."""
    names, rules, faults = names_in(found), found.competition.settings.rules, []
    listed = Counter[str]()
    for board in boards:
        for rotation, deal in enumerate(board.deals):
            for seat, fault in {fault.seat: fault for fault in reversed(deal.faults)}.items():
                name = names[board.places(rotation)[seat]]
                listed[name] += 1
                if listed[name] <= _FAULTS_LISTED:
                    place = {"rotation": rotation, "move": fault.move + 1}
                    place["goulash"] = board.goulash_of(rotation, rules, fault.move)
                    faults.append({"name": name, "kind": fault.kind, "board": board.number, "place": place})
    return faults


def match_lines(request: HttpRequest, number: int) -> HttpResponse:
    """Send a match's deals as the lines of `arena export`."""
    return attachment(export_of(request.user, number), f"match-{number}.jsonl", "application/jsonl")


def board_data(request: HttpRequest, number: int, board: int) -> JsonResponse:
    """Send one board to the replay viewer. The API has the same data, but ignores the visitor's sign-in cookie."""
    return JsonResponse(replay_of(request.user, number, board))
