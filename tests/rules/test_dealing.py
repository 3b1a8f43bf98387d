"""The ordinary deal, and the goulash."""

from random import Random

import pytest
from example_deals import FOSTER_HANDS, after, foster, hand, hands, one_suit_each

from arena.rules import PACK, BadDeal, Card, Deal, Rules, Seat

N, E, S, W = Seat
GOULASH = Rules(["goulash"])
ALL_PASS = "pass pass pass pass"


def test_cards_go_in_threes_from_eldest_and_the_last_is_turned():
    deal = Deal.from_pack(PACK, E)
    assert hands(deal) == tuple(
        map(hand, ["89T.789.678.567K", "JQK.TJQ.9TJ.89TA", "234A.23KA.2QKA.J", "567.456.345.234Q"])
    )
    assert (deal.turned, deal.to_move) == (Card.CA, S)


def test_a_shuffle_depends_only_on_its_generator():
    assert hands(Deal.shuffled(Random(1))) == hands(Deal.shuffled(Random(1))) != hands(Deal.shuffled(Random(2)))


@pytest.mark.parametrize(
    "dealt",
    [
        FOSTER_HANDS[:3],
        (FOSTER_HANDS[1], *FOSTER_HANDS[1:]),
        (FOSTER_HANDS[0][1:], FOSTER_HANDS[0][:1] + FOSTER_HANDS[1], *FOSTER_HANDS[2:]),
    ],
    ids=["three hands", "cards twice", "12 and 14"],
)
def test_hands_come_from_one_pack(dealt):
    with pytest.raises(BadDeal, match="four hands of 13 cards"):
        Deal(dealt, W, Card.H3)


def test_the_turned_card_is_the_dealers():
    with pytest.raises(BadDeal, match="not in the hand of the dealer"):
        Deal(FOSTER_HANDS, W, Card.SA)


def test_a_goulash_is_dealt_five_three_five_by_the_next_dealer():
    deal = one_suit_each(ALL_PASS, GOULASH).goulash(1)
    assert hands(deal) == tuple(
        map(hand, ["A.JT987.T98.5432", "KQJT9.654.76543.", "87654.32.A2.AKQJ", "32.AKQ.KQJ.T9876"])
    )
    assert (deal.dealer, deal.turned, deal.to_move, deal.calls, deal.rules) == (N, Card.SA, E, (), GOULASH)


def test_a_goulash_stacks_sorted_hands_with_eldests_on_top():
    # S's hand is on top, so a cut of ten leaves CT C6 C4 of it for W, and puts CQ at the bottom.
    deal = after(Deal(FOSTER_HANDS, E, Card.S9, GOULASH), ALL_PASS).goulash(10)
    assert hands(deal) == tuple(
        map(hand, ["4.KJ83.8653.AJ32", "KQ.AQ9.KJ42.K987", "AJ98753.75.AQ.Q5", "T62.T642.T97.T64"])
    )
    assert (deal.dealer, deal.turned) == (S, Card.CQ)


def test_the_deepest_cut_turns_the_last_card_but_one():
    assert one_suit_each(ALL_PASS, GOULASH).goulash(51).turned is Card.C3


@pytest.mark.parametrize("cut", [-1, 0, 52])
def test_a_cut_moves_at_least_one_card_and_leaves_one(cut):
    with pytest.raises(BadDeal, match="depth of 1 to 51"):
        foster(ALL_PASS, GOULASH).goulash(cut)


def test_a_board_ends_after_three_goulashes_and_each_seat_recalls_its_own_hands():
    deal, earlier, dealers = foster("prop pass pass pass pass", GOULASH), [], []
    for cut in (7, 20, 33):
        earlier.append(hands(deal))
        deal = deal.goulash(cut)
        dealers.append(deal.dealer)
        assert deal.thrown_in == tuple(earlier)
        assert deal.view(E).thrown_in == tuple(each[E] for each in earlier)
        after(deal, ALL_PASS)
    assert dealers == [N, E, S]
    assert (deal.goulash_follows, deal.chips) == (False, (0, 0, 0, 0))


@pytest.mark.parametrize(
    "deal",
    [foster(ALL_PASS), foster("pass", GOULASH), foster("misere pass pass pass SA S2 SQ S4", GOULASH)],
    ids=["variant off", "still bidding", "played"],
)
def test_no_other_deal_is_followed_by_a_goulash(deal):
    assert not deal.goulash_follows
    with pytest.raises(BadDeal, match="no goulash follows"):
        deal.goulash(5)
