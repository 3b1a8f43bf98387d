"""Ids and text forms."""

import pytest

from arena.rules import PACK, Call, Card, Contract, Phase, Seat, Suit, UnknownName, Variant, cards

BIDS = "solo misere abundance abundance_in_trumps open_misere abundance_declared"


@pytest.mark.parametrize(
    ("kind", "first_id", "names"),
    [
        (Seat, 0, "N E S W"),
        (Suit, 0, "S H D C"),
        (Card, 0, " ".join(suit + rank for suit in "SHDC" for rank in "23456789TJQKA")),
        (Call, 0, f"pass prop cop {BIDS}"),
        (Contract, 2, f"prop_and_cop {BIDS}"),
        (Variant, 0, "one-round no-prop-and-cop overtricks misere-higher goulash"),
        (Phase, 0, "AUCTION TRUMP_CHOICE PLAY OVER"),
    ],
)
def test_ids_and_names_are_stable_and_round_trip(kind, first_id, names):
    assert [(int(each), str(each)) for each in kind] == list(enumerate(names.split(), first_id))
    for each in kind:
        assert kind.parse(str(each)) is each
        assert f"{each:>25}" == str(each).rjust(25)
        assert eval(repr(each)) is each


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (" sa ", Card.SA),
        ("Open Misère", Call.OPEN_MISERE),
        ("ABUNDANCE-IN-TRUMPS", Call.ABUNDANCE_IN_TRUMPS),
        ("prop and cop", Contract.PROP_AND_COP),
        ("one_round", Variant.ONE_ROUND),
        ("hearts", Suit.HEARTS),
        ("w", Seat.W),
    ],
)
def test_parsing_forgives_case_accents_and_separators(text, meant):
    assert type(meant).parse(text) is meant


@pytest.mark.parametrize("text", ["", "AS", "S1", "SA SK", "12", "\0"])
def test_text_that_names_no_card_is_refused(text):
    with pytest.raises(UnknownName, match="unknown card"):
        Card.parse(text)


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(UnknownName, match='"gulash"; the nearest known one is "goulash"'):
        Variant.parse("gulash")


def test_a_card_is_its_suit_and_rank():
    assert (Card.HT.suit, Card.HT.rank, Card.CA.rank) == (Suit.HEARTS, 10, 14)
    assert [Card.of(card.suit, card.rank) for card in PACK] == list(PACK)


@pytest.mark.parametrize("rank", [1, 15])
def test_a_rank_does_not_spill_into_the_next_suit(rank):
    with pytest.raises(ValueError, match="ranks run from 2 to 14"):
        Card.of(Suit.HEARTS, rank)


def test_cards_are_read_in_the_order_written():
    assert cards(" D2\nsa  HT") == (Card.D2, Card.SA, Card.HT)


def test_id_zero_is_not_mistaken_for_none():
    assert all([Suit.SPADES, Seat.N, Card.S2, Call.PASS])


def test_seats_go_clockwise():
    assert [seat.left for seat in Seat] == [Seat.E, Seat.S, Seat.W, Seat.N]
    assert Seat.S.clockwise() == (Seat.S, Seat.W, Seat.N, Seat.E)


def test_a_member_equals_its_id_but_no_member_of_another_type():
    members = [each for kind in (Seat, Suit, Card, Call, Contract, Variant, Phase) for each in kind]
    for one in members:
        assert one == int(one) == one and not one != int(one) and {int(one): True}[one]  # noqa: SIM202
        for other in members:
            is_same = one is other or ({type(one), type(other)} == {Call, Contract} and int(one) == int(other))
            assert (one == other, one != other) == (is_same, not is_same)
    assert Suit.HEARTS not in cards("S3")
    assert Suit.HEARTS not in set(cards("S3"))
