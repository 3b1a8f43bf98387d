import pytest
from example_deals import foster, hand

from arena.rules import FINE, Call, Card, Suit, cards, longest_suit, lowest_card, substitute


@pytest.mark.parametrize(
    ("moves", "move"),
    [
        ("", Call.PASS),
        ("pass prop pass pass", Call.PASS),
        ("abundance pass pass pass", Suit.DIAMONDS),
        ("pass pass pass abundance", Suit.HEARTS),
        ("solo pass pass pass", Card.D3),
        ("solo pass pass pass DT", Card.D8),
    ],
)
def test_the_substitute_passes_names_its_longest_suit_and_plays_low(moves, move):
    assert substitute(foster(moves)) is move


def test_ties_go_spades_hearts_diamonds_clubs():
    assert [lowest_card(cards(text)) for text in ["C2 D2 H2 S2", "C2 D2 H2 S3", "C2 D2 S3"]] == [*cards("S2 H2 D2")]
    assert longest_suit(hand("5432.2.AKQJ.AKQJ")) is Suit.SPADES
    assert longest_suit(hand("A.AK.65432.AKQJT")) is Suit.DIAMONDS


def test_the_fine_is_three_chips():
    assert FINE == 3
