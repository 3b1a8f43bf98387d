"""Calls, and the contracts that they make."""

from arena.rules.named import Named


class Call(Named):
    """A call is a pass or a bid. Its id is fixed, but which call outranks which depends on `Rules.bids`."""

    PASS, PROP, COP, SOLO, MISERE, ABUNDANCE, ABUNDANCE_IN_TRUMPS, OPEN_MISERE, ABUNDANCE_DECLARED = range(9)

    def __str__(self) -> str:
        return self._name_.lower()


class Contract(Named):
    """A contract is what the bidders must do. It has the id of its call, so `Contract.SOLO == Call.SOLO`."""

    PROP_AND_COP, SOLO, MISERE, ABUNDANCE, ABUNDANCE_IN_TRUMPS, OPEN_MISERE, ABUNDANCE_DECLARED = range(2, 9)

    def __str__(self) -> str:
        return self._name_.lower()

    def __eq__(self, other: object) -> bool:
        return int.__eq__(self, other) if type(other) is Call else object.__eq__(self, other)

    __hash__ = Named.__hash__

    @property
    def target(self) -> int:
        """The tricks that the bidders need between them: this many or more, or in a misère none."""
        return _TARGETS[self]

    @property
    def is_misere(self) -> bool:
        return not _TARGETS[self]

    def is_made(self, tricks: int) -> bool:
        """Return whether bidders who take this many tricks between them make the contract."""
        return tricks == 0 if self.is_misere else tricks >= self.target


CALLS = tuple(Call)

_TARGETS = {
    Contract.PROP_AND_COP: 8,
    Contract.SOLO: 5,
    Contract.MISERE: 0,
    Contract.ABUNDANCE: 9,
    Contract.ABUNDANCE_IN_TRUMPS: 9,
    Contract.OPEN_MISERE: 0,
    Contract.ABUNDANCE_DECLARED: 13,
}
