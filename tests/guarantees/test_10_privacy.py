"""What a team writes stays with it. tests/site/test_access.py tries every page, as every kind of visitor."""

from staged import plan_of, played

from arena.rules import SEATS

PLAN = plan_of("abcd", 6, ["goulash"])


def test_a_board_keeps_only_the_notes_of_the_entries_that_may_be_read():
    for number in range(6):
        board = played(PLAN, 0, number, note="thinks")
        for readable in ([], [2], [0, 3], range(4)):
            for rotation, deal in enumerate(board.with_notes_of(readable, PLAN.rules).deals):
                whole = board.deals[rotation]
                own = {f"{seat} thinks" for seat in SEATS if board.places(rotation)[seat] in readable}

                assert deal == whole._replace(notes=tuple(note for note in whole.notes if note[1] in own))
