"""The play of the cards."""

import pytest
from example_deals import FOSTER_HANDS, FOSTER_PLAY, after, foster, one_suit_each

from arena.rules import SEATS, Card, Contract, Seat, Suit, cards, winning_card

N, E, S, W = Seat


def test_the_worked_deal():
    deal = foster(f"pass pass solo pass {FOSTER_PLAY}")
    assert (deal.contract, deal.bidders, deal.trump) == (Contract.SOLO, (S,), Suit.HEARTS)
    assert deal.is_over and deal.is_made
    assert deal.tricks == (2, 2, 5, 4)
    assert deal.chips == (-1, -1, 3, -1)
    assert deal.played == cards(FOSTER_PLAY)
    assert "".join(map(str, deal.played_by[::4])) == "NWSSWENNSWSWS"
    assert tuple(map(deal.dealt, SEATS)) == FOSTER_HANDS


@pytest.mark.parametrize(
    ("calls", "trump", "leader"),
    [
        ("pass prop cop pass", Suit.HEARTS, N),
        ("pass pass solo pass", Suit.HEARTS, N),
        ("pass pass misere pass", None, N),
        ("pass pass abundance pass S", Suit.SPADES, N),
        ("pass pass abundance_in_trumps pass", Suit.HEARTS, N),
        ("pass pass open_misere pass", None, N),
        ("pass pass abundance_declared pass", None, S),
    ],
)
def test_trumps_and_first_lead(calls, trump, leader):
    deal = foster(calls)
    assert (deal.trump, deal.to_move, deal.legal) == (trump, leader, FOSTER_HANDS[leader])


@pytest.mark.parametrize(
    ("trick", "trump", "winner"),
    [
        ("D5", Suit.HEARTS, Card.D5),
        ("D5 DA DK D2", Suit.HEARTS, Card.DA),
        ("D2 CA SA HA", None, Card.D2),
        ("DA S2 DK CA", Suit.SPADES, Card.S2),
        ("DA H3 H9 H4", Suit.HEARTS, Card.H9),
    ],
)
def test_the_winning_card(trick, trump, winner):
    assert winning_card(cards(trick), trump) is winner


def test_a_seat_must_follow_suit_and_otherwise_need_not_trump():
    assert foster("solo pass pass pass DT").legal == cards("D8 D9")
    deal = foster("solo pass pass pass DT D8 DQ DK D2 D3 D9 DA HA H3 H6 H2 HQ HK C8 H4 DJ D5")
    assert deal.legal == deal.hand(E) == cards("S2 S3 S5 S9 HT C2 C3 CJ CA")


@pytest.mark.parametrize(("call", "value"), [("misere", 2), ("open_misere", 4)])
def test_a_misere_ends_with_the_first_trick_that_the_bidder_takes(call, value):
    deal = foster(f"pass pass {call} pass DT D8 DQ DK D2 D3 D9")
    assert not deal.is_over and deal.chips == (0, 0, 0, 0)
    deal.apply("DA")
    assert deal.is_over and not deal.is_made
    assert deal.chips == (value, value, -3 * value, value)


def test_a_lost_misere_still_finishes_its_trick():
    deal = foster("misere pass pass pass SA S2 SQ")
    assert deal.to_move is W
    assert after(deal, "S4").is_over


def test_abundance_declared_ends_with_the_first_trick_that_the_bidder_loses():
    deal = foster("pass pass abundance_declared pass HA H3 H6 H2 HQ HK C8")
    assert not deal.is_over
    assert after(deal, "H4").chips == (6, 6, -18, 6)


@pytest.mark.parametrize(
    ("calls", "tricks", "chips"),
    [
        ("abundance_declared pass pass pass", (13, 0, 0, 0), (18, -6, -6, -6)),
        ("pass misere pass pass", (13, 0, 0, 0), (-2, 6, -2, -2)),
        ("pass open_misere pass pass", (13, 0, 0, 0), (-4, 12, -4, -4)),
        ("pass abundance pass pass H", (0, 13, 0, 0), (-3, 9, -3, -3)),
        ("abundance_in_trumps pass pass pass", (0, 0, 0, 13), (-9, 3, 3, 3)),
        ("solo pass pass pass", (0, 0, 0, 13), (-3, 1, 1, 1)),
        ("prop pass pass cop", (0, 0, 0, 13), (1, -1, -1, 1)),
        ("prop pass cop pass", (0, 0, 0, 13), (-1, 1, -1, 1)),
    ],
)
def test_all_other_deals_run_thirteen_tricks(calls, tricks, chips):
    deal = one_suit_each(calls)
    while not deal.is_over:
        deal.apply(deal.legal[0])
    assert (deal.tricks, deal.chips) == (tricks, chips)
