"""Keeping the deals in which a bot failed out of a review or a tuning.

After a fault the substitute moves for the bot, so such a deal shows neither the bot's habits nor its strength.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from textwrap import indent

from arena.errors import FailingBot
from arena.referee.branches import Branch
from arena.referee.records import DealRecord, FirstFault
from arena.text import for_terminal


def failing_in(branch: Branch, record: DealRecord) -> set[str]:
    """Return the entries that had a fault in one playing of a branch."""
    return {branch.seated[fault.seat] for fault in record.faults}


def what_happened(fault: FirstFault) -> str:
    """Describe a fault in words that follow a bot's name, with the bot's traceback or last output below them."""
    return for_terminal(f"{fault.summary} ({fault.kind}).\n{indent(fault.evidence.rstrip(), '    ')}".rstrip())


class FaultCount:
    """A count of the deals that were looked at, and of those that were left out since a bot failed in them."""

    def __init__(self) -> None:
        self.deals = self.left_out = 0
        self._by_entry = Counter[str]()

    @property
    def by_entry(self) -> dict[str, int]:
        """The number of deals in which each entry failed, the largest number first."""
        return dict(self._by_entry.most_common())

    def sound(self, deals: Iterable[Branch]) -> list[Branch]:
        """Count these deals, and return those whose record has no fault."""
        deals = list(deals)
        self.deals += len(deals)
        for deal in deals:
            self.leave_out(failing_in(deal, deal.record))
        return [deal for deal in deals if not deal.record.faults]

    def leave_out(self, failing: set[str]) -> None:
        """Note which entries failed in a deal that has been counted. If any did, the deal counts as left out."""
        self.left_out += bool(failing)
        self._by_entry.update(sorted(failing))

    def require_mostly_sound(self, first_faults: Mapping[str, FirstFault], remedy: str) -> None:
        """Raise `FailingBot` if most deals were left out, since the rest are then no fair sample."""
        if 2 * self.left_out > self.deals:
            ((name, count),) = self._by_entry.most_common(1)
            evidence = f" It {what_happened(first_faults[name])}" if name in first_faults else ""
            raise FailingBot(
                f"faults spoiled {self.left_out:,} of {self.deals:,} deals, which leaves too few to learn from. "
                f'Bot "{name}" failed in {count:,}.{evidence}\n{remedy}'
            )
