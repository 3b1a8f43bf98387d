"""Reading names as people type them, and suggesting the right name for a wrong one."""

import re
import unicodedata
from collections.abc import Iterable


def plain(name: str) -> str:
    """Fold case, accents and separators, so that `Open Misère` is `open_misere`."""
    # Letter by letter, since a long run of accents would be sorted, in time that grows with its square.
    letters = "".join([unicodedata.normalize("NFKD", letter) for letter in name.strip().casefold()])
    return re.sub(r"[\s_-]+", "_", "".join(letter for letter in letters if not unicodedata.combining(letter)))


def nearest(name: str, known: Iterable[str]) -> str:
    """Return the known name that is spelt most like `name`."""
    import difflib  # Only errors need it, and bots import this module as they start.

    return max(known, key=lambda other: difflib.SequenceMatcher(None, plain(name[:80]), plain(other)).ratio())


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Return the error message for a name that is not known, with the nearest name that is."""
    return f'unknown {kind} "{name[:80]}"; the nearest known one is "{nearest(name, known)}"'
