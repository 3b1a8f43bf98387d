"""Writing requests as protobuf JSON. The library's own conversion would take ten times as long as refereeing.

For each type of message, a template and a writer for each field are made once, from the type's descriptor. A batch of
messages is then written one field at a time, and each message's values are put into the template.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from arena.protocol import bot_pb2 as pb

MEMBERS = {field.name.title().replace("_", ""): field for field in pb.Request.DESCRIPTOR.fields}
"""For each method's name, this gives the field of a `Request` or a `Response` that holds the method's message."""

Writer = Callable[[Iterable[Any]], Iterable[object]]
"""A writer turns many values of one field into objects that each print as that value's JSON."""


def request_line(method: str, request: bytes) -> bytes:
    """Turn a request in wire form into a line of JSON, which has every field, even an empty one."""
    message = getattr(pb, f"{method}Request").FromString(request)
    (text,) = _message_writer(message.DESCRIPTOR)([message])
    return f'{{"{MEMBERS[method].json_name}":{text}}}\n'.encode()


@cache
def _message_writer(descriptor: Descriptor) -> Callable[[Iterable[Any]], Iterable[str]]:
    fields: Sequence[Any] = descriptor.fields
    template = "{" + ",".join(f'"{field.json_name}":{_placeholder(field)}' for field in fields) + "}"
    columns = [(attrgetter(field.name), _field_writer(field)) for field in fields]

    def write(messages: Iterable[Any]) -> Iterable[str]:
        listed = list(messages)
        return map(template.__mod__, zip(*[writer(map(read, listed)) for read, writer in columns], strict=True))

    return write


def _placeholder(field: Any) -> str:
    """Return a field's place in the template. Protobuf JSON writes a 64-bit number as a string."""
    if field.is_repeated and not _is_map(field):
        return "[%s]"
    return '"%s"' if field.cpp_type in (FieldDescriptor.CPPTYPE_INT64, FieldDescriptor.CPPTYPE_UINT64) else "%s"


def _field_writer(field: Any) -> Writer:
    # A slice of a repeated field is a list, made in one step; iterating the field itself is slower.
    if _is_map(field):
        return lambda maps: [json.dumps(dict(sorted(each.items())), separators=(",", ":")) for each in maps]
    if field.enum_type:
        names = {value.number: f'"{value.name}"' for value in field.enum_type.values}
        if field.is_repeated:
            return lambda lists: [",".join([names[number] for number in each[:]]) if each else "" for each in lists]
        return lambda numbers: map(names.__getitem__, numbers)
    if field.message_type:
        write = _message_writer(field.message_type)
        if field.is_repeated:
            return lambda lists: [",".join(write(each[:])) if each else "" for each in lists]
        return write
    if field.is_repeated:
        return lambda lists: [",".join(map(str, each[:])) for each in lists]
    is_whole_number = type(field.default_value) is int
    return iter if is_whole_number else lambda values: map(json.dumps, values)


def _is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)
