"""The auction, as a tree of positions that never change."""

from __future__ import annotations

from functools import lru_cache

from arena.rules.cards import Seat
from arena.rules.contracts import Call, Contract
from arena.rules.errors import IllegalMove
from arena.rules.variants import STANDARD, Rules, Variant


class Auction:
    """An `Auction` is one position in the bidding. There are only some thousands, so each is made once and shared."""

    def __init__(self, dealer: Seat, rules: Rules, calls: tuple[tuple[Seat, Call], ...]) -> None:
        """Work out a position without checking its calls. Use `Auction.opening` and `after`, which do check them."""
        self.dealer = dealer
        self.rules = rules
        self.calls = calls
        self._children: dict[Call, Auction] = {}

        self.standing: Call | None = None
        """The standing bid is the highest so far."""
        self.holders: tuple[Seat, ...] = ()
        """These seats hold the standing bid, the proposer first."""
        for seat, call in calls:
            if call is not Call.PASS:
                self.standing = call
                self.holders = (*self.holders, seat) if call is Call.COP else (seat,)

        self.to_speak, self.legal = self._next_turn()
        self.legal_ids = bytes(self.legal)
        self.contract: Contract | None = None
        """The contract is None until the auction is over, and stays None if the deal is thrown in."""
        if self.to_speak is None and self.standing and self.standing is not Call.PROP:
            self.contract = Contract(self.standing)
        self.bidders = self.holders if self.contract else ()

    @staticmethod
    @lru_cache(maxsize=256)
    def opening(dealer: Seat, rules: Rules = STANDARD) -> Auction:
        """Return the position before the first call."""
        return Auction(dealer, rules, ())

    def after(self, call: Call) -> Auction:
        """Return the position once the seat to speak has made `call`. Raises `IllegalMove` if it may not."""
        if call not in self._children:
            if self.to_speak is None:
                raise IllegalMove("the auction is over")
            if call not in self.legal:
                raise IllegalMove(f"{self.to_speak} may not call {call}, only {', '.join(map(str, self.legal))}")
            self._children[call] = Auction(self.dealer, self.rules, (*self.calls, (self.to_speak, Call(call))))
        return self._children[call]

    def _next_turn(self) -> tuple[Seat | None, tuple[Call, ...]]:
        """Return the seat to speak and its legal calls. There is no such seat once the auction is over."""
        one_round = Variant.ONE_ROUND in self.rules.variants
        eldest = self.dealer.left
        opening_round = [call for _, call in self.calls[:4]]
        if opening_round.count(Call.PROP) == 1 and opening_round.count(Call.PASS) == 3:
            # Nobody has copped a lone proposal. Eldest hand may yet cop it, and then the proposer may bid higher.
            late_turns: list[tuple[Seat, tuple[Call, ...]]] = []
            proposer = self.holders[0]
            if proposer is not eldest:
                late_turns.append((eldest, (Call.PASS, Call.COP)))
            if not one_round:
                late_turns.append((proposer, (Call.PASS, *self.rules.bids)))
            remaining = late_turns[len(self.calls) - 4 :]
            return remaining[0] if remaining and self.standing is Call.PROP else (None, ())

        silent = {seat for seat, call in self.calls if one_round or call is Call.PASS}.union(self.holders)
        for seat in (self.calls[-1][0].left if self.calls else eldest).clockwise():
            if seat not in silent:
                return seat, (Call.PASS, *self._bids_open())
        return None, ()

    def _bids_open(self) -> tuple[Call, ...]:
        bids = self.rules.bids
        if self.standing is None:
            return bids if Variant.NO_PROP_AND_COP in self.rules.variants else (Call.PROP, *bids)
        if self.standing is Call.PROP:
            return (Call.COP, *bids)
        return bids if self.standing is Call.COP else bids[bids.index(self.standing) + 1 :]
