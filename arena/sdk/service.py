"""This module turns a bot's methods into the protocol's calls, whatever carries the bytes."""

import sys
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from arena.protocol import MAX_ERROR_CHARACTERS, MAX_NOTE_CHARACTERS, VERSION
from arena.protocol import bot_pb2 as pb
from arena.protocol.hello import read_rules
from arena.rules import STANDARD, Call, Card, Move, RulesError, Suit
from arena.rules.moves import as_move
from arena.sdk.bot import Bot, Game
from arena.sdk.turn import FinishedDeal, Turn

# The three kinds of decision have one shape on the wire, so Play's messages serve for all.
_BARE_ANSWERS = [pb.PlayResponse(answers=[{"card": move + 1}]).SerializeToString() for move in range(52)]


class Service:
    """A service answers the referee's calls with a bot's methods."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._rules = STANDARD
        self.methods: dict[str, Callable[[bytes], bytes]] = {
            "Hello": self._hello,
            "Bid": partial(self._decide, "bid", Call),
            "ChooseTrump": partial(self._decide, "choose_trump", Suit),
            "Play": partial(self._decide, "play", Card),
            "Report": self._report,
        }
        """Each call has a function here, by its name in the protocol, from the request's bytes to the response's."""

    def _overrides(self, method: str) -> bool:
        return getattr(type(self._bot), method) is not getattr(Bot, method)

    def _hello(self, data: bytes) -> bytes:
        request = pb.HelloRequest.FromString(data)
        self._rules = read_rules(request.rules)
        time, parameters = request.time_control, dict(sorted(request.parameters.items()))
        self._bot.start(Game(self._rules, time.seconds_per_decision, time.bank_seconds, parameters))
        return pb.HelloResponse(protocol_version=VERSION, wants_reports=self._overrides("finished")).SerializeToString()

    def _decide(self, method: str, kind: type[Move], data: bytes) -> bytes:
        request = pb.PlayRequest.FromString(data)
        rules, share = self._rules, request.clock.seconds_left / max(1, len(request.turns))

        def read_turns() -> list[Turn[Any]]:
            return [Turn(message, rules, share) for message in request.turns[:]]

        if not self._overrides(f"{method}_batch"):
            return _answers(method, kind, read_turns(), getattr(self._bot, method))

        def decide_batch(turns: Sequence[Turn[Any]]) -> list[object]:
            moves = list(getattr(self._bot, f"{method}_batch")(turns))
            if len(moves) != len(turns):
                raise ValueError(f"{method}_batch() returned {len(moves)} moves for {len(turns)} turns")
            return moves

        turns = read_turns()
        try:
            moves = iter(decide_batch(turns))
        except Exception as error:
            # Asked one at a time, only the bad turns fail. They are read again since their `rng` may have been used.
            _logged(error)
            return _answers(method, kind, read_turns(), lambda turn: decide_batch([turn])[0])
        return _answers(method, kind, turns, lambda _: next(moves))

    def _report(self, data: bytes) -> bytes:
        first_error = ""
        for message in pb.ReportRequest.FromString(data).deals:
            try:
                self._bot.finished(FinishedDeal(message, self._rules))
            except Exception as error:
                first_error = first_error or _logged(error)
        return pb.ReportResponse(error=first_error).SerializeToString()


def _answers(method: str, kind: type[Move], turns: Sequence[Turn[Any]], decide: Callable[[Any], Any]) -> bytes:
    """Decide each turn, and return the response. An exception becomes that one turn's error."""
    answers = []
    has_failed = False
    for turn in turns:
        try:
            move = decide(turn)
            if type(move) is not kind:
                move = _converted(move, kind, method)
        except Exception as error:
            # One whole traceback a batch is enough, and a thousand would pass the limit on a reply's size.
            text = _text(f"{type(error).__name__}: {error}")[:200] if has_failed else _logged(error)
            has_failed = True
            answers.append(pb.PlayResponse(answers=[{"error": text}]).SerializeToString())
            continue
        if turn.note:
            answer = {"card": move + 1, "note": _text(str(turn.note))[:MAX_NOTE_CHARACTERS]}
            answers.append(pb.PlayResponse(answers=[answer]).SerializeToString())
        else:
            answers.append(_BARE_ANSWERS[move])
    return b"".join(answers)


def _converted(move: object, kind: type[Move], method: str) -> Move:
    try:
        return as_move(move, kind)
    except RulesError:
        raise TypeError(f"{method}() returned {move!r}, which is not a {kind.__name__.lower()}") from None


def _logged(error: Exception) -> str:
    """Print the traceback of the author's own code, and return it."""
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if Path(frame.filename).parent != Path(__file__).parent]
    text = _text("".join(trace.format()))
    print(text, end="", file=sys.stderr, flush=True)
    return text[-MAX_ERROR_CHARACTERS:]


def _text(text: str) -> str:
    """Replace any lone surrogates in the text, since protobuf refuses them."""
    return text.encode(errors="replace").decode()
