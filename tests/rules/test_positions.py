"""Tricks, and a position's text form and equality."""

from random import Random

import pytest

from arena.rules import SEATS, Card, Deal, Rules, RulesError, Seat, Suit, Trick, cards

HANDS = "AJ87.6.T7653.K98 9532.T42.98.AJ32 KQ.AQ975.AQ.QT64 T64.KJ83.KJ42.75"
TEXT = f"W H3 | {HANDS} | pass pass solo pass DT D8 DQ DK D2"


def positions(rules, seed):
    rng = Random(seed)
    deal = Deal.shuffled(rng, rng.choice(SEATS), rules)
    while deal.to_move is not None or deal.goulash_follows:
        yield deal
        if deal.to_move is None:
            deal = deal.goulash(rng.randint(1, 51))
        else:
            deal.apply(deal.legal[0] if not deal.contract and rng.random() < 0.8 else rng.choice(deal.legal))
    yield deal


def test_a_trick_knows_who_played_what_and_who_wins():
    trick = Trick(Seat.S, cards("DK H2 DA"), Suit.HEARTS)

    assert (trick.led, trick.winning, trick.is_complete) == (Suit.DIAMONDS, (Seat.W, Card.H2), False)
    assert trick._replace(trump=None).winner is Seat.N
    assert str(trick) == "S DK  W H2  N DA"


def test_the_text_of_a_deal():
    deal = Deal.parse(TEXT.lower())

    assert str(deal) == TEXT
    assert [trick.winner for trick in deal.tricks_played] == [Seat.W, Seat.W]
    assert deal.current_trick == Trick(Seat.W, cards("D2"), Suit.HEARTS)


@pytest.mark.parametrize("rules", [Rules(), Rules(["goulash", "overtricks"], {"solo": 2})], ids=repr)
def test_every_position_round_trips_and_its_tricks_agree_with_the_count(rules):
    for seed in range(12):
        earlier = None
        for deal in positions(rules, seed):
            view = deal.view(Seat.E)
            winners = [trick.winner for trick in deal.tricks_played if trick.is_complete]

            assert Deal.parse(str(deal)) == eval(repr(deal)) == deal.copy() == deal != earlier
            assert tuple(map(winners.count, SEATS)) == deal.tricks
            assert (view.tricks_played, view.current_trick) == (deal.tricks_played, deal.current_trick)
            assert len({view, deal.view(Seat.E), deal.view(Seat.W)}) == 2
            earlier = deal.copy()
        assert Deal.parse(str(sample := view.sample(Random(1)))) == sample


@pytest.mark.parametrize(
    "text", ["", "W H3", f"W SA | {HANDS}", f"W H3 | {HANDS} | cop", f"W H3 | {HANDS} | | solo=x", "W H3 | - - - -"]
)
def test_text_that_is_no_deal_is_refused(text):
    with pytest.raises(RulesError):
        Deal.parse(text)
