"""This module parses a bot's reply, binary or JSON, at a cost in proportion to the answers that were asked for.

Bytes are cheap to read, but values are not, and a reply's few megabytes can hold millions of values. So the values are
counted before the reply is parsed. Whatever is wrong with a reply, the error is a `ValueError`.
"""

import codecs
import warnings
from functools import lru_cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import DecodeError
from pydantic_core import from_json

from arena.json_size import has_more_values
from arena.protocol import bot_pb2 as pb
from arena.protocol.json_form import MEMBERS

VALUES_PER_REPLY = 1000
VALUES_PER_ANSWER = 100
_SHORT_ANSWER_CHARACTERS = 64
_LONGEST_VARINT = 10
# Protobuf's wire types, and the sizes of those that have a fixed one.
_VARINT, _DELIMITED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}

# These warnings are about what a bot wrote, and would otherwise be printed on the host's terminal.
warnings.filterwarnings("ignore", category=FutureWarning, module=json_format.__name__)


def read_binary(method: str, reply: bytes, decisions: int) -> Any:
    """Return the response in a binary protobuf message, which must have an answer for each of the `decisions`."""
    most = _most_values(decisions)
    # No field is shorter than two bytes.
    if len(reply) > 2 * most and _has_more_fields(reply, most):
        raise _too_many(most)
    try:
        response = _response_type(method).FromString(reply)
    except DecodeError:
        raise ValueError(f"it is not a {method}Response") from None
    if decisions:
        _require_answers(len(response.answers), decisions)
    return response


def read_line(method: str, line: bytes, decisions: int) -> Any:
    """Return the response in a line of JSON, which must have an answer for each of the `decisions`."""
    if has_more_values(line, most := _most_values(decisions)):
        raise _too_many(most)
    member, kind = MEMBERS[method], _response_type(method)
    # Unlike `json`, this refuses half of a surrogate pair, which protobuf cannot even look up as a key.
    response = from_json(line.removeprefix(codecs.BOM_UTF8))
    fields = response.get(member.json_name, response.get(member.name)) if isinstance(response, dict) else None
    if not isinstance(fields, dict):
        raise ValueError(f'it has no "{member.json_name}"')
    if not decisions:
        return _parsed(kind, fields)
    answers = fields.get("answers") or []
    if not isinstance(answers, list):
        raise ValueError('its "answers" are not a list')
    _require_answers(len(answers), decisions)
    return kind.FromString(b"".join([_answer(kind, answer) for answer in answers]))


def _response_type(method: str) -> Any:
    return getattr(pb, f"{method}Response")


def _most_values(decisions: int) -> int:
    return VALUES_PER_REPLY + VALUES_PER_ANSWER * decisions


def _too_many(most: int) -> ValueError:
    return ValueError(f"it holds more than {most:,} values")


def _require_answers(answers: int, decisions: int) -> None:
    if answers != decisions:
        raise ValueError(f"it has {answers} answers to {decisions} turns")


def _has_more_fields(message: bytes, most: int) -> bool:
    """Return whether a message has more than `most` fields at its top level, without checking that they are sound."""
    at = 0
    for _ in range(most):
        tag, at = _varint(message, at)
        wire_type = tag & 7
        if wire_type in (_VARINT, _DELIMITED):
            number, at = _varint(message, at)
            at += number if wire_type == _DELIMITED else 0
        at += _FIXED_SIZES.get(wire_type, 0)
        if at >= len(message):
            return False
    return True


def _varint(message: bytes, start: int) -> tuple[int, int]:
    """Return the variable-length number at `start`, and the position after it."""
    number = 0
    for index, byte in enumerate(message[start : start + _LONGEST_VARINT]):
        number |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return number, start + index + 1
    return 0, len(message)


def _answer(kind: Any, answer: object) -> bytes:
    """Return one JSON answer as the bytes of a response that holds only that answer.

    Protobuf reads the bytes of several such responses, joined end to end, as one response with all their answers.
    """
    if not isinstance(answer, dict):
        raise ValueError("an answer is not an object")
    if len(answer) == 1:
        ((key, value),) = answer.items()
        if type(value) in (int, str) and len(key) + len(str(value)) < _SHORT_ANSWER_CHARACTERS:
            return _short_answer(kind, key, value)
    return bytes(_parsed(kind, {"answers": [answer]}).SerializeToString())


@lru_cache(maxsize=1024)
def _short_answer(kind: Any, key: str, value: int | str) -> bytes:
    """Do as `_answer` does for a plain move. The same few moves come again and again, and parsing them is slow."""
    return bytes(_parsed(kind, {"answers": [{key: value}]}).SerializeToString())


def _parsed(kind: Any, fields: dict[str, Any]) -> Any:
    try:
        return json_format.ParseDict(fields, kind(), ignore_unknown_fields=True)
    except Exception as error:
        # Odd values bring errors of many types, and none of them is the host's failure.
        raise ValueError(str(error)) from None
