"""A visitor's game against bundled bots. The page holds its state, signed, so the site stores nothing."""

import threading
from functools import cache
from secrets import token_hex
from typing import Any

from django.core import signing
from django.utils.crypto import salted_hmac

from arena.bots.bundled import HOUSE_BOT
from arena.play import page
from arena.play.game import BoardSource, GameProgress, PracticeGame
from arena.play.movers import PlayerMover
from arena.rules import Rules, Seat
from arena.sdk import Bot
from arena.training import load
from arena.training.in_process import in_process_player

OPPONENTS = (HOUSE_BOT, "random")
"""Those that answer within a millisecond, so that no request can take much from the ladder."""
_loading = threading.Lock()


def quick_bots() -> dict[str, Bot]:
    """Loading changes the process's working folder for a moment, so wsgi.py has it done before there are threads."""
    with _loading:
        return _loaded()


@cache
def _loaded() -> dict[str, Bot]:
    return {name: load(name) for name in OPPONENTS}


def answer(rules: Rules, opponent: str, request: page.Request) -> dict[str, Any]:
    """Raises `RulesError` if what is asked cannot be done."""
    # The moves that were made under one set of rules may be illegal under another.
    signer, notice = signing.Signer(salt=f"arena.practice.state {rules!r} {opponent}"), {}
    try:
        name, number, moves, totals, is_scored = signer.unsign_object(request.game)
        progress = GameProgress(number, bytes.fromhex(moves), tuple(totals), is_scored)
    except signing.BadSignature:
        if request.game:
            notice = {"notice": "That game cannot go on, perhaps because the rules have changed. Here is a new one."}
        name, progress, request = token_hex(16), GameProgress(), page.Request(action="show")
    # From the site's key, and not the competition's secret, which seeds the final and is then published.
    seed = salted_hmac("arena.practice.cards", name, algorithm="sha256").hexdigest()
    bots = {
        name: PlayerMover(name, in_process_player(bot, rules, is_shared=True)) for name, bot in quick_bots().items()
    }
    game = PracticeGame(BoardSource(seed), rules, Seat.S, [bots[opponent]] * 3, bots[HOUSE_BOT], progress=progress)
    told = page.answer(game, request)
    now = game.progress
    return {
        **told,
        **notice,
        "game": signer.sign_object([name, now.number, now.moves.hex(), now.totals, now.is_scored]),
    }
