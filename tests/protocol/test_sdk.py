import subprocess
import sys
from random import Random

import numpy as np
import pytest
from support import against_bidders, block_of, write_bot

from arena.protocol import MAX_REPLY_BYTES
from arena.protocol import bot_pb2 as pb
from arena.protocol.writing import TurnWriter, write_request
from arena.referee.block import play_block
from arena.rules import Call, Card, Deal, Rules, Seat
from arena.sdk import Bot
from arena.sdk.service import Service


def answers_of(bot, turns=1):
    writer = TurnWriter(Deal.shuffled(Random(0)), [bytes(8)] * 4)
    request = write_request([writer.turn(Seat.N, seed.to_bytes(4, "little")) for seed in range(turns)], 1)
    reply = Service(bot).methods["Bid"](request)
    assert len(reply) < MAX_REPLY_BYTES
    return pb.BidResponse.FromString(reply).answers


def bidding(move):
    return type("Fixed", (Bot,), {"bid": lambda self, turn: move})()


@pytest.mark.parametrize("move", [Call.MISERE, "misere", " Misère ", 4, np.int64(4)])
def test_a_move_may_be_itself_its_text_or_its_id(move):
    assert answers_of(bidding(move))[0].call == pb.CALL_MISERE


@pytest.mark.parametrize("move", [None, Card.S2, "grand", 9, -1, 1.0, True, [Call.PASS]])
def test_anything_else_is_an_error_that_says_what_was_returned(move):
    (answer,) = answers_of(bidding(move))

    assert f"bid() returned {move!r}, which is not a call" in answer.error
    assert not answer.call


def test_a_note_is_cut_to_length_and_may_hold_anything():
    class Noting(Bot):
        def bid(self, turn):
            turn.note = "\ud800" + "é" * 500
            return "pass"

    assert answers_of(Noting())[0].note == "?" + "é" * 99


def test_a_full_batch_of_long_errors_fits_in_a_reply_and_shows_the_authors_own_line():
    class Failing(Bot):
        def bid(self, turn):
            raise ValueError("€" * (10 if turn.seed == 0 else 100_000))

    answers = answers_of(Failing(), turns=1024)

    assert all(answer.error for answer in answers)
    assert "in bid" in answers[0].error
    assert "service.py" not in answers[0].error


def test_when_a_whole_batch_raises_only_the_bad_turn_fails_and_the_others_draw_the_same_numbers():
    class Batched(Bot):
        def bid_batch(self, turns):
            moves = [turn.rng.choice(turn.legal) for turn in turns]
            return [move for move, turn in zip(moves, turns, strict=True) if turn.seed != 20]

    clean, spoilt = answers_of(Batched(), turns=20), answers_of(Batched(), turns=22)

    assert list(spoilt[:20]) == list(clean)
    assert [index for index, answer in enumerate(spoilt) if answer.error] == [20]


def test_a_bot_hears_the_rules_and_if_it_asks_how_each_deal_ended():
    methods = """
        def start(self, game):
            print("game", game.rules.variants, game.seconds_per_decision)
        def finished(self, deal):
            print("ended", deal.chips[deal.seat], len(deal.played))
        """
    played = play_block(
        block_of(against_bidders(write_bot("keen.py", methods)), 3, Rules(["overtricks"]), decision_ms=250)
    )
    lines = played.logs["tested"].decode().splitlines()

    assert lines.count("game (Variant.OVERTRICKS,) 0.25") == 4
    won = [board.deals[rotation].chips[rotation] for board in played.boards for rotation in range(4)]
    assert sorted(line for line in lines if line.startswith("ended")) == sorted(f"ended {chips} 52" for chips in won)


def test_a_bot_run_by_hand_says_how_to_play_it():
    run = subprocess.run([sys.executable, write_bot("alone.py", "")], capture_output=True, text=True)

    assert run.returncode == 1
    assert "arena match" in run.stderr


def test_the_sdk_imports_nothing_heavy():
    code = "import sys, arena.sdk; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()

    assert "grpc" in modules
    assert not {"numpy", "pydantic", "rich", "click", "psutil"} & set(modules)
