"""A run repeats."""

import hashlib

from support import against_bidders, block_of, light_bidder, rows_of, run_arena

from arena.referee.block import play_block
from arena.referee.boards import Layout, Secrets, board_key
from arena.rules import Seat


def export_with(out, *options):
    field = ("random", "steady", *[light_bidder()] * 3)
    run_arena("round-robin", *field, "--deals", 24, "--seed", "again", "--variant", "goulash", "--out", out, *options)
    return run_arena("export", out).stdout


def test_jobs_batches_and_sandbox_do_not_change_the_deals():
    alone = export_with("one", "--jobs", 1)

    assert alone.count("\n") >= 120
    assert export_with("three", "--jobs", 3, "--batch-size", 3, "--sandbox", "none") == alone


def test_a_block_that_runs_out_of_time_plays_its_first_boards_just_the_same():
    bots = against_bidders("random") | {"second": "steady"}
    short, whole = (play_block(block_of(bots, boards=20, seconds=seconds)).boards for seconds in (0, 600))

    assert 0 < len(short) < len(whole) == 20
    assert short == whole[: len(short)]


def test_identical_bots_score_exactly_alike_even_when_they_play_at_random():
    rows = rows_of(run_arena("match", *["random"] * 4, "--deals", 200, "--jobs", 1, "--format", "json")).values()

    assert {(row["rank"], row["chips"], row["rating"]) for row in rows} == {(1, 0, 0)}
    assert len({(row["bid"], row["made"]) for row in rows}) == 1
    assert all(row["low"] < 0 < row["high"] for row in rows)


def test_boards_and_seeds_are_pinned_for_every_version_of_python():
    key = board_key("pinned", 2, 7)
    layout, secrets = Layout.of(key), Secrets(key)
    drawn = layout.pack + layout.cuts + b"".join(secrets.deal_ids(1)) + secrets.turn_seed(Seat.S, 30)

    assert hashlib.sha256(drawn).hexdigest()[:16] == "d7a3d567c9bb717c"


def test_each_seat_and_move_has_a_seed_of_its_own():
    secrets = Secrets(board_key("pinned", 0, 0))
    seeds = {secrets.turn_seed(seat, move) for seat in Seat for move in range(3 * 6 + 13 + 1 + 52)}

    assert len(seeds) == 4 * 84
    assert {len(seed) for seed in seeds} == {4}
