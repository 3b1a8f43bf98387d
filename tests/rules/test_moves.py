"""Applying moves, refusing them, and copying a deal."""

import copy
import pickle

import numpy
import pytest
from example_deals import FOSTER_PLAY, after, foster, ids, state

from arena.rules import Call, Card, Deal, IllegalMove, Seat, Suit, UnknownName

SOLO = "pass pass solo pass"


@pytest.mark.parametrize("move", [Card.DT, "DT", "dt", 34, numpy.int64(34), numpy.uint8(34)], ids=repr)
def test_a_move_is_itself_its_text_or_its_id(move):
    deal = foster(SOLO)
    deal.apply(move)
    assert deal.played == deal.trick == (Card.DT,)


def test_ids_say_the_same_as_objects():
    deal = foster("pass abundance pass pass S DT D8 DQ")
    assert deal.legal_ids == ids("D2 D4 DJ DK")
    assert deal.played_ids == ids("DT D8 DQ")
    assert deal.player_ids == bytes([0, 1, 2])
    assert deal.hand_ids[Seat.E] == ids("S2 S3 S5 S9 H2 H4 HT D9 C2 C3 CJ CA")
    assert deal.move_ids == bytes([0, 5, 0, 0, 0]) + ids("DT D8 DQ")


@pytest.mark.parametrize(
    ("moves", "move", "error", "message"),
    [
        ("", "cop", IllegalMove, "N may not call cop, only pass prop solo"),
        ("misere", "solo", IllegalMove, "E may not call solo"),
        ("", Card.S2, IllegalMove, "expected a call, not Card.S2"),
        ("", "SA", UnknownName, "unknown call"),
        ("", True, IllegalMove, "expected a call"),
        ("", 9, IllegalMove, "expected a call"),
        ("abundance pass pass pass", Call.PASS, IllegalMove, "expected a suit"),
        (SOLO, "S2", IllegalMove, "N may not play S2"),
        (SOLO, Suit.HEARTS, IllegalMove, "expected a card"),
        (SOLO, None, IllegalMove, "expected a card"),
        (SOLO, 34.0, IllegalMove, "expected a card"),
        (SOLO, -1, IllegalMove, "expected a card"),
        (f"{SOLO} DT", "H2", IllegalMove, "E may not play H2, only D8 D9"),
        (f"{SOLO} DT D8 DQ DK", "DK", IllegalMove, "W may not play DK"),
        ("pass pass pass pass", "pass", IllegalMove, "the deal is over"),
        (f"{SOLO} {FOSTER_PLAY}", "SA", IllegalMove, "the deal is over"),
    ],
)
def test_a_refused_move_says_why_and_changes_nothing(moves, move, error, message):
    deal = foster(moves)
    before = state(deal)
    with pytest.raises(error, match=message):
        deal.apply(move)
    assert state(deal) == before


@pytest.mark.parametrize("moves", ["", "abundance pass pass pass", f"{SOLO} DT", "pass pass pass pass"])
def test_every_id_that_is_not_legal_is_refused(moves):
    deal = foster(moves)
    before = state(deal)
    for number in set(range(-60, 300)) - set(deal.legal_ids):
        with pytest.raises(IllegalMove):
            deal.apply_id(number)
    assert state(deal) == before


@pytest.mark.parametrize(
    "duplicate", [Deal.copy, copy.copy, copy.deepcopy, lambda deal: pickle.loads(pickle.dumps(deal))]
)
@pytest.mark.parametrize("made", [0, 3, 4, 10])
def test_a_copy_plays_on_without_touching_its_original(duplicate, made):
    moves = f"{SOLO} {FOSTER_PLAY}".split()
    deal, rest = foster(" ".join(moves[:made])), " ".join(moves[made:])
    before = state(deal)
    assert after(duplicate(deal), rest).tricks == (2, 2, 5, 4)
    assert state(deal) == before
    assert after(deal, rest).tricks == (2, 2, 5, 4)
