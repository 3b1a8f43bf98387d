"""Requests and responses as protobuf JSON. The library's own conversion would take ten times as long as refereeing."""

import json
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor

from arena.protocol import bot_pb2 as pb

_MEMBERS = {field.name.title().replace("_", ""): field for field in pb.Request.DESCRIPTOR.fields}


def request_line(method: str, request: bytes) -> bytes:
    """With every field, even an empty one."""
    message = getattr(pb, f"{method}Request").FromString(request)
    fields = _writer(message.DESCRIPTOR)(message)
    return (
        json.dumps({_MEMBERS[method].json_name: fields}, separators=(",", ":"), check_circular=False).encode() + b"\n"
    )


def read_response(method: str, line: bytes) -> Any:
    """Raises `ValueError`."""
    member, kind = _MEMBERS[method], getattr(pb, f"{method}Response")
    try:
        response = json.loads(line)
        fields = response.get(member.json_name, response.get(member.name))
        if not isinstance(fields, dict):
            raise ValueError(f'it has no "{member.json_name}"')
        if "answers" not in kind.DESCRIPTOR.fields_by_name or not isinstance(fields.get("answers"), list):
            return json_format.ParseDict(fields, kind(), ignore_unknown_fields=True)
        return kind.FromString(b"".join([_answer(kind, answer) for answer in fields["answers"]]))
    except (json_format.ParseError, AttributeError, TypeError, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None


def _answer(kind: Any, answer: dict[str, Any]) -> bytes:
    if len(answer) == 1:
        ((key, value),) = answer.items()
        if type(value) in (int, str) and len(key) + len(str(value)) < 64:
            return _bare_answer(kind, key, value)
    return _parsed(kind, answer)


@lru_cache(maxsize=1024)
def _bare_answer(kind: Any, key: str, value: int | str) -> bytes:
    return _parsed(kind, {key: value})


def _parsed(kind: Any, answer: dict[str, Any]) -> bytes:
    return bytes(json_format.ParseDict({"answers": [answer]}, kind(), ignore_unknown_fields=True).SerializeToString())


@cache
def _writer(descriptor: Descriptor) -> Callable[[Any], dict[str, Any]]:
    fields = [(field.json_name, field.name, _converter(field)) for field in descriptor.fields]
    return lambda message: {key: convert(getattr(message, name)) for key, name, convert in fields}


def _converter(field: Any) -> Callable[[Any], Any]:
    convert: Callable[[Any], Any]
    if field.message_type:
        convert = _writer(field.message_type)
    elif field.enum_type:
        convert = {value.number: value.name for value in field.enum_type.values}.__getitem__
    elif field.cpp_type in (FieldDescriptor.CPPTYPE_INT64, FieldDescriptor.CPPTYPE_UINT64):
        convert = str
    else:
        convert = type(field.default_value) if not field.is_repeated else int
    return (lambda values: list(map(convert, values[:]))) if field.is_repeated else convert
