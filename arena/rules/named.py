"""The base of cards, calls and the like: a stable integer id with a text form that round-trips."""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import Self, TypeVar

from arena.rules.errors import UnknownName
from arena.spelling import plain, unknown


class Named(IntEnum):
    """An enum whose members have a stable id and a text form.

    A member equals its id, but not a member of another type that has the same id, as hearts and S3 do.
    """

    # `object.__eq__` returns NotImplemented for two different objects, so Python asks the other operand. A plain
    # integer then compares by value. Another member also returns NotImplemented, which makes the two unequal.
    # Borrowing these methods is also several times quicker than writing them here.
    __eq__ = object.__eq__
    __ne__ = object.__ne__
    __hash__ = int.__hash__

    def __str__(self) -> str:
        return self._name_

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self._name_}"

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __bool__(self) -> bool:
        # Spades have id 0, and `if trump:` must still tell them from None.
        return True

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the member that `text` names, forgiving case, accents and spaces. Raises `UnknownName`."""
        spellings: dict[str, Self] = _spellings(cls)
        try:
            return spellings[text if text in spellings else plain(text)]
        except KeyError:
            raise UnknownName(unknown(cls.__name__.lower(), text, map(str, cls))) from None

    @classmethod
    def parse_each(cls, texts: Iterable[str]) -> list[Self]:
        """Parse many texts, more quickly than by calling `parse` for each."""
        spellings: dict[str, Self] = _spellings(cls)
        return [spellings[text] if text in spellings else cls.parse(text) for text in texts]


N = TypeVar("N", bound=Named)


@cache
def _spellings(kind: type[N]) -> dict[str, N]:
    return {text: each for each in kind for text in (str(each), plain(str(each)), plain(each.name))}
