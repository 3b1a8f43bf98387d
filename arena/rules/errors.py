"""One exception for each way of being wrong."""


class RulesError(ValueError):
    """The base of all errors that the rules raise."""


class UnknownName(RulesError):
    """Text that names no card, suit, seat, call, contract or variant."""


class BadValue(RulesError):
    """A contract's value that a host may not set."""


class BadDeal(RulesError):
    """Hands that cannot have been dealt from one pack."""


class IllegalMove(RulesError):
    """A move that the seat may not make now."""
