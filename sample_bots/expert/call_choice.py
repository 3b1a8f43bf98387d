"""Choosing a call: on each layout, finish the auction as ordinary players would, and play out the contract."""

from collections.abc import Sequence
from functools import lru_cache

from guessing import likely_layouts
from habits import usual_call
from hand_worth import misere_risk, strength, strongest_suit
from masks import Layout, mask_of
from playout import Point, Terms, play_out
from racing import race

from arena.rules import SUITS, Auction, Call, Contract, Suit
from arena.sdk import Turn

TRIALS = 800

_terms = lru_cache(maxsize=256)(Terms)


def best_call(turn: Turn[Call]) -> Call:
    auction = turn.auction

    def score(layout: Layout, calls: Sequence[Call]) -> list[float]:
        return [_chips(turn, _finished(auction.after(call), layout, turn.turned.suit), layout) for call in calls]

    return race(_worth_trying(turn), likely_layouts(turn, turn.rng), score, TRIALS)


def best_trumps(turn: Turn[Suit]) -> Suit:
    hand, opening = mask_of(turn.hand), Point(turn.dealer.left)

    def score(layout: Layout, suits: Sequence[Suit]) -> list[float]:
        choices = [_terms(turn.rules, Contract.ABUNDANCE, turn.bidders, suit) for suit in suits]
        return [terms.payments[play_out(terms, layout, opening)] for terms in choices]

    strongest = sorted(SUITS, key=lambda suit: -strength(hand, suit))
    return race(strongest[:2], likely_layouts(turn, turn.rng), score, TRIALS // 2)


def _worth_trying(turn: Turn[Call]) -> list[Call]:
    """The legal calls that are not hopeless. The limits are generous, and leave the real decision to the playouts."""
    hand = mask_of(turn.hand)
    tricks, own_suit_tricks = strength(hand, turn.turned.suit), strength(hand, strongest_suit(hand))
    risk = misere_risk(hand)
    has_hope = {
        Call.PASS: True,
        Call.PROP: tricks >= 1.5,
        Call.COP: tricks >= 1.0,
        Call.SOLO: tricks >= 3.3,
        Call.MISERE: risk <= 8,
        Call.ABUNDANCE: own_suit_tricks >= 7,
        Call.ABUNDANCE_IN_TRUMPS: tricks >= 7,
        # This one is strict, since real defenders make more of an open hand than the quick policy does.
        Call.OPEN_MISERE: risk <= 1.5,
        Call.ABUNDANCE_DECLARED: own_suit_tricks >= 9,
    }
    return [call for call in turn.legal if has_hope[call]]


def _finished(auction: Auction, layout: Layout, turned_suit: Suit) -> Auction:
    while auction.to_speak:
        auction = auction.after(usual_call(auction, layout[auction.to_speak], turned_suit))
    return auction


def _chips(turn: Turn[Call], auction: Auction, layout: Layout) -> int:
    """What this seat collects in a playout."""
    contract, bidders = auction.contract, auction.bidders
    if contract is None:
        return 0
    trump: int | None = turn.turned.suit
    leader = turn.dealer.left
    if contract is Contract.ABUNDANCE:
        trump = strongest_suit(layout[bidders[0]])
    elif contract is Contract.ABUNDANCE_DECLARED:
        trump, leader = None, bidders[0]
    elif contract.is_misere:
        trump = None
    terms = _terms(turn.rules, contract, bidders, trump)
    payment = terms.payments[play_out(terms, layout, Point(leader))]
    if turn.seat not in bidders:
        return -payment
    return 3 * payment if len(bidders) == 1 else payment
