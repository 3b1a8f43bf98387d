"""How an entry fared in each contract and role."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arena.referee.records import BoardRecord
from arena.rules import SEATS, Contract

ContractTally = dict[str, dict[str, dict[str, int]]]
"""A ContractTally counts an entry's deals, wins and chips, by contract and role. Chips are before fines.

An example is `{"solo": {"bidder": {"deals": 5, "won": 4, "chips": 9}}}`. The roles are `bidder`, `acceptor` (of a prop)
and `defender`. In a deal that is `thrown_in`, all count as defenders.
"""

THROWN_IN = "thrown_in"
_BIDDING_ROLES = ("bidder", "acceptor")
_NOTHING = {"deals": 0, "won": 0, "chips": 0}


class Record(NamedTuple):
    """A Record is the number of deals that were played, the number that were won, and the chips from them all."""

    deals: int
    won: int
    chips: int


class ContractRow(NamedTuple):
    """A ContractRow is an entry's record in one contract, when bidding it and when defending against it."""

    contract: str
    bidding: Record
    defending: Record


def contract_tallies(boards: Iterable[BoardRecord]) -> list[ContractTally]:
    """Count some boards of one match, and return a tally for each of the match's entries, in order."""
    # Few deals end in a way not seen before, so counting the endings first saves most of the work.
    endings = Counter(
        (board.places(rotation), deal.contract, deal.bidders, deal.chips)
        for board in boards
        for rotation, deal in enumerate(board.deals)
    )
    size = max((1 + max(places) for places, *_ in endings), default=len(SEATS))
    tallies: list[ContractTally] = [{} for _ in range(size)]
    for (places, contract, bidders, chips), count in endings.items():
        name = THROWN_IN if contract is None else str(Contract(contract))
        for seat, place in enumerate(places):
            role = _BIDDING_ROLES[bidders.index(seat)] if seat in bidders else "defender"
            figures = _figures(tallies[place], name, role)
            figures["deals"] += count
            figures["won"] += count * (chips[seat] > 0)
            figures["chips"] += count * chips[seat]
    return tallies


def merged(a: ContractTally, b: ContractTally, sign: int = 1) -> ContractTally:
    """Return a new tally: `a` plus `b`, or `a` less `b` if `sign` is -1. `{}` is the tally of no deals."""
    total: ContractTally = {}
    for tally, times in ((a, 1), (b, sign)):
        for contract, roles in tally.items():
            for role, more in roles.items():
                figures = _figures(total, contract, role)
                for key, value in more.items():
                    figures[key] += times * value
    return {contract: roles for contract, roles in total.items() if any(each["deals"] for each in roles.values())}


def contract_rows(tally: ContractTally) -> Iterator[ContractRow]:
    """Yield a row for each contract that was played, the lowest contract first."""
    for contract in map(str, Contract):
        if contract in tally:
            yield ContractRow(
                contract, record_of(tally, [contract], _BIDDING_ROLES), record_of(tally, [contract], ["defender"])
            )


def role_rows(tally: ContractTally) -> dict[str, Record]:
    """Return an entry's record in each role, by its label. Every deal of the tally is in exactly one record."""
    contracts, pair = [str(contract) for contract in Contract], str(Contract.PROP_AND_COP)
    return {
        "Bidding alone": record_of(tally, set(contracts) - {pair}, ["bidder"]),
        "Proposing": record_of(tally, [pair], ["bidder"]),
        "Accepting": record_of(tally, [pair], ["acceptor"]),
        "Defending": record_of(tally, contracts, ["defender"]),
        "Thrown in": record_of(tally, [THROWN_IN], ["defender"]),
    }


def record_of(tally: ContractTally, contracts: Iterable[str], roles: Iterable[str]) -> Record:
    """Add up the deals of a tally that had any of these contracts, with the entry in any of these roles."""
    found = [tally.get(contract, {}).get(role, _NOTHING) for contract in contracts for role in roles]
    return Record(*(sum(figures[key] for figures in found) for key in Record._fields))


def _figures(tally: ContractTally, contract: str, role: str) -> dict[str, int]:
    roles = tally.setdefault(contract, {})
    if role not in roles:
        roles[role] = dict(_NOTHING)
    return roles[role]
