import pytest
from support import SOLO_BIDDER, against_bidders, block_of, write_bot

from arena.limits import Limits
from arena.referee.block import play_block
from arena.referee.clock import BatchSize, Clock


def test_a_batch_is_credited_before_the_call_and_the_bank_is_capped_after_it():
    clock = Clock(Limits())

    assert clock.credit(50).cpu_seconds == pytest.approx(15)
    clock.charge(1, 1)
    assert clock.credit(1).cpu_seconds == pytest.approx(10.1)
    clock.charge(6.1, 6.1)
    assert clock.credit(0).cpu_seconds == pytest.approx(4)


def test_a_restart_brings_no_new_time():
    clock = Clock(Limits())
    clock.credit(1)
    clock.charge(60, 60)
    clock.restarted()

    assert clock.credit(1).cpu_seconds == pytest.approx(0.1)


def test_only_a_batch_with_more_credit_than_one_turn_could_use_is_cut_short():
    assert not Clock(Limits()).credit(1).is_cut_short
    assert Clock(Limits()).credit(1000).is_cut_short
    assert not Clock(Limits(batch_size=1000)).credit(1000).is_cut_short


def test_sleeping_just_under_each_limit_is_bounded_by_the_turns_answered():
    clock, slept = Clock(Limits()), 0
    for _ in range(1000):
        wall = clock.credit(1).wall_seconds
        clock.charge(0, wall)
        slept += wall

    assert slept < 60 + 1000 * 0.25


def test_batches_start_small_and_settle_at_about_a_second():
    size, sizes = BatchSize(None), []
    for _ in range(5):
        sizes.append(size.turns)
        size.learn(size.turns, size.turns * 0.005)
    assert sizes == [8, 32, 128, 200, 200]

    size.learn(1, 0.2)
    assert size.turns == 200
    size.learn(100, 10)
    assert size.turns == 10


def test_a_fixed_batch_size_stays():
    size = BatchSize(5)
    size.learn(5, 0.001)

    assert size.turns == 5


def test_a_childs_cpu_time_is_charged_to_the_bot():
    methods = (
        SOLO_BIDDER
        + """
def play(self, turn):
    if turn.seat == Seat.N and not turn.played:
        subprocess.run([sys.executable, "-c", "import time\\nwhile time.process_time() < 0.8: pass"])
    return turn.legal[0]
"""
    )
    bot = write_bot("delegator.py", methods, "import subprocess")
    played = play_block(block_of(against_bidders(bot), 1, decision_ms=50, bank_seconds=0.3))

    fault = played.conduct["tested"].first_fault
    assert fault.kind == "timeout"
    assert "CPU time" in fault.summary
    assert [name for name, conduct in played.conduct.items() if conduct.first_fault] == ["tested"]
