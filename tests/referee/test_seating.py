from collections import Counter

from arena.referee.boards import Seating, dealer_of
from arena.rules import Seat


def test_each_entry_holds_every_hand_of_a_board_once():
    for board in range(12):
        for seat in Seat:
            assert sorted(Seating.ROTATIONS.places(board, rotation)[seat] for rotation in range(4)) == [0, 1, 2, 3]


def test_a_rotation_moves_everyone_one_seat_to_the_left():
    assert all(Seating.ROTATIONS.places(3, 1)[seat.left] == Seating.ROTATIONS.places(3, 0)[seat] for seat in Seat)


def test_six_boards_seat_the_entries_in_all_24_ways():
    assert set(
        Counter(Seating.ROTATIONS.places(board, rotation) for board in range(6) for rotation in range(4)).values()
    ) == {1}


def test_the_deal_moves_left_with_every_board():
    assert [dealer_of(board) for board in range(5)] == [Seat.W, Seat.N, Seat.E, Seat.S, Seat.W]
