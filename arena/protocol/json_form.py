"""Requests as protobuf JSON. The library's own conversion would take ten times as long as refereeing."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from arena.protocol import bot_pb2 as pb

MEMBERS = {field.name.title().replace("_", ""): field for field in pb.Request.DESCRIPTOR.fields}
"""The field of a `Request` or a `Response` that holds each method's message."""


def request_line(method: str, request: bytes) -> bytes:
    """With every field, even an empty one."""
    message = getattr(pb, f"{method}Request").FromString(request)
    fields = _writer(message.DESCRIPTOR)(message)
    return json.dumps({MEMBERS[method].json_name: fields}, separators=(",", ":"), check_circular=False).encode() + b"\n"


@cache
def _writer(descriptor: Descriptor) -> Callable[[Any], dict[str, Any]]:
    fields = [(field.json_name, field.name, _converter(field)) for field in descriptor.fields]
    return lambda message: {key: convert(getattr(message, name)) for key, name, convert in fields}


def _converter(field: Any) -> Callable[[Any], Any]:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return lambda values: dict(sorted(values.items()))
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
