"""The exceptions that the rules raise, one for each way of being wrong."""


class RulesError(ValueError):
    """The base of all errors that the rules raise."""


class UnknownName(RulesError):
    """Some text names no card, suit, seat, call, contract or variant."""


class BadValue(RulesError):
    """A contract was given a value that a host may not set."""


class BadDeal(RulesError):
    """A deal is impossible, as when its hands cannot have come from one pack."""


class IllegalMove(RulesError):
    """The seat may not make that move now."""
