"""What a host may change: the variants and the contracts' values.

A variant takes effect wherever `Rules.variants` is read: here for ranks and payments, in `auction.py` for the bidding,
and in `deal.py` for the goulash. `arrays.py` takes over the auction and the payments, but has its own copy of the play.
A new variant goes at the end of `Variant`, since bots are sent its id, and also in proto/arena/v1/bot.proto.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from arena.rules.contracts import Call, Contract
from arena.rules.errors import BadValue
from arena.rules.named import Named

MAX_VALUE = 1000


class Variant(Named):
    """A variant is a change to the standard rules. docs/rules.md explains each."""

    ONE_ROUND, NO_PROP_AND_COP, OVERTRICKS, MISERE_HIGHER, GOULASH = range(5)

    def __str__(self) -> str:
        return self._name_.lower().replace("_", "-")


# Both tables of values list the contracts in order of rank, lowest first.
_USUAL = dict(zip(Contract, (1, 1, 2, 3, 3, 4, 6), strict=True))
_MISERE_HIGHER = {
    Contract.PROP_AND_COP: 1,
    Contract.SOLO: 1,
    Contract.ABUNDANCE: 2,
    Contract.ABUNDANCE_IN_TRUMPS: 2,
    Contract.MISERE: 3,
    Contract.ABUNDANCE_DECLARED: 4,
    Contract.OPEN_MISERE: 6,
}


class Rules:
    """The rules of one game, such as `Rules(["overtricks"], {"solo": 2})`. They never change once they are made."""

    def __init__(self, variants: Iterable[Variant | str] = (), values: Mapping[Any, int] | None = None) -> None:
        self.variants: tuple[Variant, ...] = tuple(sorted({Variant.parse(str(variant)) for variant in variants}))
        self.host_values: Mapping[Contract, int] = _checked(values or {})
        """These are only the values that the host has set."""
        defaults = _MISERE_HIGHER if Variant.MISERE_HIGHER in self.variants else _USUAL
        self.values: Mapping[Contract, int] = {**defaults, **self.host_values}
        """This has every contract's value, lowest contract first."""
        self.bids: tuple[Call, ...] = tuple(Call(contract) for contract in defaults)[1:]
        """These are the calls from solo up, lowest first."""
        self._key = (self.variants, tuple(self.values.values()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        values = {str(contract): value for contract, value in self.host_values.items()}
        return f"Rules({[str(variant) for variant in self.variants]}, {values})"

    def payment(self, contract: Contract, tricks: int) -> int:
        """Return what a bidder collects from one opponent when the bidders take `tricks`. It is negative for a loss."""
        value = self.values[contract]
        if Variant.OVERTRICKS in self.variants:
            over = tricks - contract.target
            if contract in (Contract.PROP_AND_COP, Contract.SOLO):
                value += abs(over)
            elif contract in (Contract.ABUNDANCE, Contract.ABUNDANCE_IN_TRUMPS):
                value += 2 * over if over > 0 else -over
        return value if contract.is_made(tricks) else -value


def _checked(values: Mapping[Any, int]) -> dict[Contract, int]:
    checked: dict[Contract, int] = {}
    for name, value in values.items():
        contract = Contract.parse(str(name))
        if contract in checked:
            raise BadValue(f"the value of {contract} is set twice")
        if type(value) is not int or not 1 <= value <= MAX_VALUE:
            raise BadValue(f"the value of {contract} must be a whole number from 1 to {MAX_VALUE}, not {value!r}")
        checked[contract] = value
    return dict(sorted(checked.items()))


STANDARD = Rules()
