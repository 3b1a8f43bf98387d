from collections import Counter
from itertools import combinations, islice
from random import Random

import pytest
from example_deals import FOSTER_PLAY, foster, hands, positions, state
from scipy.stats import chisquare

from arena.rules import SEATS, BadDeal, Card, Deal, IllegalMove, Rules, Seat, Suit
from arena.rules.sampling import share_out

N, E, S, W = Seat


def layouts_by_brute_force(deal, seat):
    """Every way to share the unseen cards with which the deal replays legally, knowing nothing of voids."""
    first, second, third = seat.clockwise()[1:]
    unseen = set(deal.view(seat).unseen)
    for one in combinations(sorted(unseen), len(deal.hand(first))):
        for two in combinations(sorted(unseen - set(one)), len(deal.hand(second))):
            layout = {seat: deal.hand(seat), first: one, second: two, third: unseen - {*one, *two}}
            dealt = [{*deal.dealt(each)} - {*deal.hand(each)} | {*layout[each]} for each in SEATS]
            try:
                replay = Deal(dealt, deal.dealer, deal.turned)
                for move in deal.move_ids:
                    replay.apply_id(move)
            except (BadDeal, IllegalMove):
                continue
            yield hands(replay)


@pytest.mark.parametrize(("played", "seat"), [(40, S), (41, E), (42, N), (43, W)])
def test_every_possible_layout_is_equally_likely(played, seat):
    deal = foster("pass pass solo pass " + " ".join(FOSTER_PLAY.split()[:played]))
    possible = set(layouts_by_brute_force(deal, seat))
    drawn = Counter(map(hands, islice(deal.view(seat).samples(Random(played)), 30 * len(possible))))
    assert len(possible) > 5
    assert set(drawn) == possible
    assert chisquare(list(drawn.values())).pvalue > 0.001


@pytest.mark.parametrize(
    "moves",
    [
        "",
        "prop cop",
        "pass pass pass pass",
        "pass abundance pass pass",
        "pass abundance pass pass S DT",
        "pass open_misere pass pass DT D8 DQ",
        "pass open_misere pass pass DT D8 DQ DK D2",
        "misere pass pass pass SA S2 SQ S4",
        f"pass pass solo pass {FOSTER_PLAY}",
    ],
)
@pytest.mark.parametrize("seat", Seat)
def test_a_sample_gives_the_same_view_in_every_phase(moves, seat):
    deal = foster(moves)
    for sample in islice(deal.view(seat).samples(Random(1)), 4):
        assert sample.view(seat) == deal.view(seat)
        assert (sample.phase, sample.to_move, sample.chips) == (deal.phase, deal.to_move, deal.chips)
        assert Card.H3 in sample.dealt(W)


def test_a_sample_of_a_goulash_knows_only_its_own_seats_thrown_in_hands():
    deal = foster("pass pass pass pass", Rules(["goulash"])).goulash(9)
    sample = deal.view(E).sample(Random(1))
    assert sample.view(E) == deal.view(E)
    assert sample.thrown_in == (((), foster().hand(E), (), ()),)


def test_a_sample_is_the_deal_that_its_hands_and_moves_would_make():
    for deal in positions(seed=3):
        # The second, since only the first is made by replaying.
        _, sample = islice(deal.view(N).samples(Random(1)), 2)
        replay = Deal(map(sample.dealt, SEATS), deal.dealer, deal.turned)
        for move in deal.move_ids:
            replay.apply_id(move)
        assert state(sample) == state(replay)


def test_playing_on_in_one_sample_does_not_disturb_the_next():
    view = foster("solo pass pass pass DT").view()
    for sample in islice(view.samples(Random(1)), 3):
        assert sample.view() == view
        sample.apply(sample.legal[0])


def test_samples_depend_only_on_the_view_and_the_generator():
    view = foster("solo pass pass pass DT").view()
    assert hands(view.sample(Random(1))) == hands(view.sample(Random(1))) != hands(view.sample(Random(2)))


def test_cards_that_nobody_may_hold_are_an_error():
    with pytest.raises(BadDeal, match="no layout"):
        next(share_out([Card.SA, Card.H2], [0, 1, 1, 0], [[Suit.SPADES]] * 4, Random(1)))
