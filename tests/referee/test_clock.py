"""The clock's parts. tests/guarantees/test_9_own_time.py tests what they add up to."""

import time
from collections import Counter

import pytest
from support import SOLO_BIDDER, against_bidders, block_of, write_bot

from arena.bots.failures import SlowStart
from arena.limits import Limits
from arena.referee.batches import BatchSizes
from arena.referee.block import play_block
from arena.referee.bot_process import BotProcess, Conditions
from arena.referee.clock import Allowance, Clock, Cost, most_decisions
from arena.referee.records import BotStats
from arena.referee.watchdog import Tick
from arena.rules import STANDARD, Auction, Contract, Phase, Rules, Seat, Variant
from arena.sandbox.base import Process, Program, Sandbox, Usage


def test_the_example_in_the_manual():
    clock = Clock(Limits())
    clock.open_deals(100, STANDARD)

    assert clock.allowance(100, 100) == pytest.approx((170, 211, 9.5))
    clock.charge(100, 100, Cost(60, 60))
    assert clock.allowance(100, 100).seconds_left == 0
    clock.charge(900, 900, Cost(0, 0))
    assert clock.close_deals() == 0

    clock.open_deals(100, STANDARD)
    clock.charge(1000, 1000, Cost(150, 150))
    assert clock.close_deals() == 25


def test_the_bank_is_capped_when_a_wave_ends_and_one_turn_may_never_use_more():
    clock = Clock(Limits())
    clock.open_deals(50, STANDARD)
    clock.charge(500, 500, Cost(1, 1))
    assert clock.allowance(1, 1) == pytest.approx((10.1, 11.12, 0.095))

    clock.close_deals()
    clock.charge(1, 1, Cost(6.1, 6.1))
    assert clock.allowance(0, 1).cpu_seconds == pytest.approx(4)


def test_a_timeout_brings_no_new_time_and_halves_the_bank():
    clock = Clock(Limits())
    clock.charge(1, 1, Cost(8.1, 8.1))
    clock.time_out()
    assert clock.allowance(1, 1)[:2] == pytest.approx((2.1, 6.12))

    assert Clock(Limits(), timeouts=2).allowance(1, 1).cpu_seconds == pytest.approx(2.6)
    assert Clock(Limits(), timeouts=5000).allowance(1, 1).cpu_seconds == pytest.approx(0.15)


@pytest.mark.parametrize("variants", [[], ["misere-higher"], ["goulash"]])
def test_the_advance_covers_the_most_that_a_seat_can_be_asked(variants):
    def endings(auction, asked):
        if auction.to_speak is None:
            yield auction, asked + Counter(auction.bidders if auction.contract is Contract.ABUNDANCE else ())
        for call in auction.legal:
            yield from endings(auction.after(call), asked + Counter([auction.to_speak] * (len(auction.legal) > 1)))

    rules = Rules(variants)
    most = Counter()
    for auction, asked in endings(Auction.opening(Seat.W, rules), Counter()):
        most[bool(auction.contract)] = max(most[bool(auction.contract)], *asked.values())

    assert most_decisions(rules) == 12 + most[True] + 3 * most[False] * (Variant.GOULASH in rules.variants)


def test_batches_start_small_and_settle_at_about_a_second():
    sizes, seen = BatchSizes(None), []
    for _ in range(5):
        seen.append(turns := sizes.turns(Phase.PLAY))
        sizes.learn(Phase.PLAY, turns, turns * 0.005)
    assert seen == [1, 8, 64, 200, 200]

    sizes.learn(Phase.PLAY, 1, 0.2)
    assert sizes.turns(Phase.PLAY) == 200
    sizes.learn(Phase.PLAY, 100, 10)
    assert (sizes.turns(Phase.PLAY), sizes.turns(Phase.AUCTION)) == (10, 1)


def test_a_fixed_batch_size_stays():
    sizes = BatchSizes(5)
    sizes.learn(Phase.PLAY, 5, 0.001)

    assert sizes.turns(Phase.PLAY) == 5


def test_only_load_that_keeps_a_bot_from_a_core_slows_its_wall_clock():
    crowded = Tick(seconds=1, idle_seconds=0, crowding=10)

    assert crowded.wall_seconds(cpu_seconds=0.1) == pytest.approx(0.1)
    assert crowded.wall_seconds(cpu_seconds=1) == crowded.wall_seconds(cpu_seconds=2) == 1
    assert crowded._replace(idle_seconds=1).wall_seconds(cpu_seconds=0) == 1


class Metered(Sandbox, Process):
    """A process that never answers, whose meter the test sets, and a watchdog that visits when the test says."""

    name, cpu_seconds = "metered", 0

    def __init__(self):
        self.checks, self.busy = set(), set()

    def start(self, *_):
        return self

    def usage(self):
        return Usage(self.cpu_seconds, 0)

    def problem(self):
        return None

    address = exit_status = kill = stop = problem

    def visit(self, tick):
        for check in self.checks.copy():
            check(tick)


def test_a_start_is_stopped_by_its_cpu_time_however_busy_the_machine_looks():
    fake = Metered()
    conditions = Conditions(STANDARD, Limits(start_seconds=0.5), fake)
    process = BotProcess(Program((), None), conditions, conditions.output(""), BotStats(), fake)
    fake.cpu_seconds = 0.6
    fake.visit(Tick(0.1, 0, 20))

    with pytest.raises(SlowStart):
        process.wait_until_ready()


def process_of(code, watchdog, **limits):
    block = block_of({"tested": write_bot("tested.py", "", code)}, 0, **limits)
    stats = BotStats()
    return BotProcess(block.programs["tested"], block.conditions, block.conditions.output(""), stats, watchdog), stats


def test_the_start_that_is_reported_is_the_real_time_though_none_of_it_counted():
    process, stats = process_of("time.sleep(0.6)", Metered())
    try:
        assert process.wait_until_ready() == 0
    finally:
        process.stop()

    assert stats.start_seconds >= 0.6


def test_ticking_over_between_calls_is_free_but_thinking_is_not():
    charged = []
    for used in (0.001, 5):
        process, _ = process_of("", watchdog := Metered())
        try:
            process.wait_until_ready()
            usage = process._process.usage()
            process._process.usage = lambda usage=usage, used=used: usage._replace(cpu_seconds=usage[0] + used)
            time.sleep(1)
            watchdog.visit(Tick(0.1, 0, 1))
            process.call("Report", b"", 0, Clock(Limits()).allowance(0, 1))
        finally:
            process.stop()
        charged.append(process.last_cost.cpu_seconds)

    assert charged[0] == pytest.approx(0)
    assert charged[1] > 4


def test_a_batch_that_is_overdue_is_told_of_once_and_left_to_run():
    told, watchdog = [], Metered()
    block = block_of({"tested": write_bot("tested.py", "")}, 0)
    process = BotProcess(
        block.programs["tested"], block.conditions, block.conditions.output(""), BotStats(), watchdog, told.append
    )

    def slow_call(*_):
        for _ in range(30):
            watchdog.visit(Tick(1, 1, 1))
        return "the reply"

    try:
        process.wait_until_ready()
        process._connection.call = slow_call
        assert process.call("Play", b"", 8, Allowance(60, 70, 1)) == "the reply"
    finally:
        process.stop()

    assert told == [70]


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

    fault = played.stats["tested"].first_fault
    assert fault.kind == "timeout"
    assert "CPU time" in fault.summary
    assert [name for name, stats in played.stats.items() if stats.first_fault] == ["tested"]
