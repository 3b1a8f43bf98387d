import gc

import pytest
from example_deals import FOSTER_HANDS, FOSTER_PLAY, after, foster

from arena.rules import PACK, SEATS, Call, Card, Contract, Deal, IllegalMove, Rules, Seat, Suit, cards

N, E, S, W = Seat


def reachable(view):
    """Every object that a view holds, however deep. Enums are ints, and lead no further."""
    found, waiting = [], list(vars(view).values())
    while waiting:
        found.append(each := waiting.pop())
        if not isinstance(each, int | type):
            waiting += gc.get_referents(each)
    return found


def test_a_view_in_the_middle_of_a_trick():
    view = foster("pass pass solo pass DT D8 DQ DK D2 D3").view()
    assert (view.seat, view.dealer, view.turned, view.trump) == (E, W, Card.H3, Suit.HEARTS)
    assert view.calls == ((N, Call.PASS), (E, Call.PASS), (S, Call.SOLO), (W, Call.PASS))
    assert (view.contract, view.bidders, view.auction.standing) == (Contract.SOLO, (S,), Call.SOLO)
    assert (view.trick, view.legal, view.tricks) == (cards("D2 D3"), (Card.D9,), (0, 0, 0, 1))
    assert view.played_by == (N, E, S, W, W, N)
    assert sorted(view.hand + view.played + view.unseen) == list(PACK)


@pytest.mark.parametrize(
    ("calls", "partners"),
    [
        ("prop cop", [(), (), (), ()]),
        ("prop cop pass pass", [(E,), (N,), (W,), (S,)]),
        ("pass pass solo pass", [(E, W), (N, W), (), (N, E)]),
    ],
)
def test_partners(calls, partners):
    assert [foster(calls).view(seat).partners for seat in SEATS] == partners


def test_voids_are_the_suits_that_a_seat_failed_to_follow():
    view = foster("pass pass solo pass " + " ".join(FOSTER_PLAY.split()[:36])).view()
    assert view.voids == ({Suit.HEARTS, Suit.CLUBS}, set(), set(), {Suit.CLUBS})


def test_only_the_seat_to_move_has_legal_moves():
    assert [bool(foster("pass").view(seat).legal) for seat in SEATS] == [False, True, False, False]


def test_a_seat_may_be_named_by_its_id():
    deal = foster("pass")
    for seat in SEATS:
        assert deal.view(int(seat)) == deal.view(seat)
        assert deal.view(int(seat)).seat is seat


def test_a_finished_deal_has_no_seat_to_view_by_default():
    with pytest.raises(IllegalMove, match="name the seat"):
        foster("pass pass pass pass").view()


def test_an_open_misere_is_shown_once_the_first_trick_is_complete():
    deal = foster("pass open_misere pass pass")
    for card in cards("DT D8 DQ DK"):
        assert [deal.view(seat).open_hand for seat in SEATS] == [()] * 4
        deal.apply(card)
    assert [deal.view(seat).open_hand for seat in SEATS] == [cards("S2 S3 S5 S9 H2 H4 HT D9 C2 C3 CJ CA")] * 4
    assert after(deal, "D2 D3").to_move is E
    assert after(deal, "D9").view().open_hand == cards("S2 S3 S5 S9 H2 H4 HT C2 C3 CJ CA")


@pytest.mark.parametrize(
    "moves", ["", "pass pass pass pass", "pass misere pass pass DT D8 DQ DK", "pass open_misere pass pass DT D8 DQ"]
)
def test_a_view_holds_no_hidden_card(moves):
    deal = foster(moves)
    held = reachable(deal.view(N))
    assert {each for each in held if isinstance(each, Card)} == {*FOSTER_HANDS[N], *deal.played, Card.H3}
    assert not any(isinstance(each, Deal | bytes) for each in held)


def test_a_goulash_view_holds_no_other_seats_thrown_in_hand():
    deal = foster("pass pass pass pass", Rules(["goulash"])).goulash(9)
    seen = {each for each in reachable(deal.view(S)) if isinstance(each, Card)}
    assert seen == {*FOSTER_HANDS[S], *deal.hand(S), deal.turned}


def test_swapping_two_hidden_cards_changes_only_their_holders_views():
    swap = {Card.S2: Card.S4, Card.S4: Card.S2}
    moves = "pass pass solo pass DT D8 DQ DK"
    swapped = after(Deal([[swap.get(card, card) for card in hand] for hand in FOSTER_HANDS], W, Card.H3), moves)
    assert [swapped.view(seat) == foster(moves).view(seat) for seat in SEATS] == [True, False, True, False]


def test_a_view_stays_as_it_was_when_the_deal_goes_on():
    deal = foster("solo pass pass pass")
    view = deal.view()
    after(deal, FOSTER_PLAY)
    assert view == foster("solo pass pass pass").view()
