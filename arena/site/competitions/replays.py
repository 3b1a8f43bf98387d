"""Reading a ladder match's boards."""

from http import HTTPStatus
from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404

from arena.referee.chunks import Chunk
from arena.referee.records import BoardRecord
from arena.report.html.replays import board_data
from arena.results.plan import entry_names
from arena.site.competitions.access import Visitor, is_insider
from arena.site.models import Match, Replay
from arena.site.refusal import Refused


def boards_of(match: Match) -> list[BoardRecord]:
    """None, once the replay is pruned."""
    replay = Replay.objects.filter(match=match).first()
    return Chunk(match.pk, 0, match.boards, "", bytes(replay.records)).unpack() if replay else []


def names_in(match: Match) -> list[str]:
    return entry_names([place.version.label for place in match.places.select_related("version__team")])


def replay_of(visitor: Visitor, number: int, board: int) -> dict[str, Any]:
    """With only the notes that are the visitor's to read."""
    match = get_object_or_404(Match, pk=number)
    if not 0 <= board < match.boards:
        raise Http404
    if not (boards := boards_of(match)):
        raise Refused("That replay has been pruned.", HTTPStatus.GONE)
    rules, places = match.competition.settings.rules, match.places.select_related("version__team")
    readable = [place.index for place in places if is_insider(visitor, place.version.team)]
    return board_data(boards[board].with_notes_of(readable, rules), names_in(match), rules)
