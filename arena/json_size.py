"""Sizing up a stranger's JSON before it is parsed. A few megabytes can hold millions of values, each an object."""


def has_more_values(text: bytes, most: int) -> bool:
    """Return whether UTF-8 JSON holds more than about `most` values, at a small cost for each byte."""
    if _marks(text) <= most:
        return False
    # The marks may be within strings. Without the escapes, every other piece between quotes is a string.
    most_quotes = 4 * most
    pieces = text.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"', most_quotes + 1)
    return len(pieces) > most_quotes + 1 or _marks(b"".join(pieces[::2])) > most


def _marks(text: bytes) -> int:
    """Count the commas and opening brackets. Every value but the outermost comes after such a mark."""
    return text.count(b",") + text.count(b"[") + text.count(b"{")
