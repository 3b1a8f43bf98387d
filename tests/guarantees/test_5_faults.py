"""A fault never pays and never stops the tournament. tests/referee/test_faults.py has the logic, without processes."""

import pytest
from support import against_bidders, block_of, export_of, light_bidder, rows_of, run_arena, write_bot

from arena.referee.block import play_block
from arena.referee.boards import Seating, Secrets
from arena.rules import STANDARD, Seat, substitute

BOARDS = 8
BAD_BOARD = 4


def faults_of(played):
    """Each fault's entry and kind, with its board and rotation."""
    return [
        (Seating.ROTATIONS.places(board.number, rotation)[fault.seat], fault.kind, board.number, rotation)
        for board in played.boards
        for rotation, deal in enumerate(board.deals)
        for fault in deal.faults
    ]


def play_with_one_bad_turn(misdeed, **limits):
    """The tested bot misbehaves on one opening lead, which shares a batch with the lead on board 0."""
    marked = Secrets(block_of(against_bidders("random"), BOARDS).boards[BAD_BOARD].key).deal_ids(0)[Seat.N]
    methods = f"""
        def play(self, turn):
            if turn.deal_id == {int.from_bytes(marked, "little")} and len(turn.hand) == 13:
                {misdeed}
            return turn.legal[-1]
        """
    return play_block(block_of(against_bidders(write_bot("tested.py", methods)), BOARDS, **limits))


@pytest.mark.parametrize(
    ("misdeed", "kind"),
    [
        ("return turn.unseen[0]", "illegal"),
        ("raise KeyError('lost')", "error"),
        pytest.param("return None", "error", marks=pytest.mark.matrix),
        pytest.param("sys.exit(3)", "crash", marks=pytest.mark.matrix),
        ("os.abort()", "crash"),
        ("while True: pass", "timeout"),
        ("time.sleep(600)", "timeout"),
    ],
)
def test_one_bad_turn_in_a_batch_costs_one_deal_and_only_that_move_is_substituted(misdeed, kind):
    played = play_with_one_bad_turn(misdeed, decision_ms=30, bank_seconds=0.2)

    assert faults_of(played) == [(0, kind, BAD_BOARD, 0)]
    board = played.boards[BAD_BOARD]
    own_moves = []
    for index, (deal, move) in enumerate(board.positions(0, STANDARD)):
        if index == board.deals[0].faults[0].move:
            assert move == substitute(deal) != deal.legal[-1]
        elif deal.to_move is Seat.N and deal.contract:
            own_moves.append(move == deal.legal[-1])
    assert own_moves == [True] * 12


def test_failing_scores_the_substitutes_chips_less_one_fine_a_deal():
    bidder = light_bidder()
    tables = {}
    for name, methods in (("honest", ""), ("failing", "def bid(self, turn): 1 / 0\nplay = bid")):
        bots = (write_bot("tested.py", methods), bidder, bidder, bidder)
        run = run_arena("match", *bots, "--deals", 80, "--seed", "fine", "--jobs", 1, "--out", name, "--format", "json")
        tables[name] = rows_of(run)

    honest, failing = tables["honest"].pop("tested"), tables["failing"].pop("tested")
    assert (failing["faults"], failing["fines"], failing["chips"]) == (80, 240, honest["chips"])
    assert failing["rating"] == pytest.approx(honest["rating"] - 300)
    for name, row in tables["failing"].items():
        assert (row["faults"], row["rating"]) == (0, tables["honest"][name]["rating"])
    assert [line["play"] for line in export_of("failing")] == [line["play"] for line in export_of("honest")]
