"""What follows from a fault, on a virtual clock. tests/misbehaving has the real processes."""

from pathlib import Path

import pytest
from virtual import FREE, HANGS, SPINS, VirtualBot, VirtualTime, check_virtually, computes, play_virtually

from arena.bots.failures import BotFailure, FaultKind
from arena.bots.snapshot import take_snapshot
from arena.execution.capacity import Capacity
from arena.execution.field import Field
from arena.execution.jobs import Outcome
from arena.execution.settings import Settings
from arena.limits import Limits
from arena.referee.block import Block, play_block
from arena.referee.boards import Seating, Secrets, board_key
from arena.referee.bot_process import Conditions
from arena.referee.clock import Cost
from arena.referee.live_deal import Board
from arena.referee.records import BotStats, FirstFault
from arena.report.text.checkup import checkup_text
from arena.results.plan import Entry, Plan
from arena.results.store import Results
from arena.rules import STANDARD
from arena.tournament.formats.round_robin import RoundRobin


def crash(*_):
    raise BotFailure(FaultKind.CRASH, "exited with status 1")


MISDEEDS = {"hangs": lambda turn: HANGS, "spins": lambda turn: SPINS, "crashes": crash}


@pytest.mark.parametrize("misdeed", MISDEEDS)
@pytest.mark.parametrize("pace", [0, 0.09])
def test_bad_turns_cost_their_own_deals_and_no_others(misdeed, pace):
    bad = set()

    def think(turn):
        if turn.seed % 150:
            return computes(pace)
        bad.add((turn.deal_id, turn.seed))
        return MISDEEDS[misdeed](turn)

    played = play_virtually(VirtualBot(think), 80)

    assert len(played.faults) == len(bad) > 10
    assert all(fault.substituted for *_, fault in played.faults)


def test_a_batch_that_fails_when_no_single_turn_does_costs_its_first_deal():
    def before_call(turns):
        if len(turns) > 1 and not failed:
            failed.append(turns[0].deal_id.to_bytes(8, "little"))
            crash()

    failed = []
    ((board, rotation, fault),) = play_virtually(VirtualBot(before_call=before_call), 8).faults

    assert failed[0] in Secrets(board_key("virtual", 0, board)).deal_ids(0)
    assert (rotation, fault.kind, fault.substituted) == (0, "crash", False)


def test_a_bot_that_keeps_crashing_runs_out_of_restarts_in_each_rotation_and_the_substitute_finishes():
    bot = VirtualBot(lambda turn: crash() if bot.lives[-1] or len(bot.lives) % 7 != 1 else FREE)
    played = play_virtually(bot, 8)

    assert len(played.boards) == 8
    assert len(bot.lives) == 4 * 7
    assert not played.stats["tested"].is_retired


@pytest.mark.parametrize("misdeed", MISDEEDS)
@pytest.mark.parametrize("batch_size", [None, 1024])
def test_a_bot_that_answers_nothing_is_named_retired_and_fined_in_every_deal(misdeed, batch_size):
    bot = VirtualBot(MISDEEDS[misdeed], start_seconds=0.2)
    played = play_virtually(bot, 100, batch_size=batch_size)

    assert len(played.fined) == 400
    assert played.seconds < 100
    assert len(bot.lives) <= 1 + 6
    assert [notice.topic for notice in played.notices][:2] == ["fault", "retired"]
    assert all(notice.text.startswith('Bot "tested" ') for notice in played.notices)


@pytest.mark.parametrize("place", range(5))
def test_so_is_one_in_a_comparison(place):
    bots = {str(each): VirtualBot(MISDEEDS["hangs"]) if each == place else VirtualBot() for each in range(5)}
    boards = [Board(0, number, bytes([number]), tuple(bots), seating=Seating.ARMS) for number in range(24)]
    with VirtualTime():
        played = play_block(Block(boards, bots, Conditions(STANDARD, Limits(), None), 30))

    assert [name for name, stats in played.stats.items() if stats.is_retired] == [str(place)]


def test_a_retired_bot_is_started_no_more_in_that_run_unless_it_has_ever_answered():
    field = Field(dict.fromkeys("abcd", take_snapshot("random", 1)), Settings(STANDARD, Limits()))
    silent = BotStats(first_fault=FirstFault(0, 0, 0, "timeout", "hung", ""), is_retired=True)
    plan = Plan.of(field.settings, [Entry(name, "", "") for name in field.bots], [(0, 1, 2, 3)], 400, "seed")
    with Results.create(Path("out"), plan) as results:
        run = RoundRobin(results, field, Capacity(4, 2**33, Limits()))
        run.store(run.next_job(()), Outcome([], {"a": BotStats(), "b": BotStats(decisions=1)}, {}))
        run.store(run.next_job(()), Outcome([], {"a": silent, "b": silent}, {}))

        for each in (run, RoundRobin(results, field, Capacity(4, 2**33, Limits()))):
            assert {name: failure.kind for name, failure in each.next_job(()).retired.items()} == {"a": "timeout"}


@pytest.mark.parametrize(
    "think",
    [
        lambda turn: Cost(0, 21),
        lambda turn: HANGS if turn.seed % 11 == 0 else FREE,
        lambda turn: Cost(0, 0.5),
    ],
    ids=["just under the limit", "now and then", "steadily"],
)
def test_sleeping_keeps_the_others_waiting_only_in_proportion_to_the_deals(think):
    played = play_virtually(VirtualBot(think), 200)

    assert played.faults
    assert played.seconds < 4 * 200 + 800 * (11 + 16 + 2) * 0.22


def test_hanging_on_every_card_is_lent_next_to_nothing():
    assert play_virtually(VirtualBot(lambda turn: HANGS if turn.legal_cards else FREE), 240).seconds < 100


@pytest.mark.parametrize("misdeed", [HANGS, SPINS])
@pytest.mark.parametrize("rarity", [1, 11, 150, 1000])
def test_a_match_of_the_default_length_ends_in_a_few_minutes_however_rarely_a_bot_hangs(misdeed, rarity):
    played = play_virtually(VirtualBot(lambda turn: FREE if turn.seed % rarity else misdeed), 100)

    assert played.faults
    assert played.seconds < 300


def test_to_crash_just_before_the_limit_gains_no_more_waiting_than_to_hang():
    def think(turn):
        if waited:
            waited.clear()
            crash()
        if turn.seed % 20:
            return FREE
        waited.append(turn)
        return computes(9)

    waited = []

    assert play_virtually(VirtualBot(think), 100).seconds < 300


def test_hanging_in_every_batch_but_never_alone_is_soon_of_no_use():
    bot = VirtualBot()
    bot.before_call = lambda turns: setattr(bot, "think", lambda turn: HANGS if len(turns) > 1 else FREE)

    assert play_virtually(bot, 200).seconds < 5 * 24


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_report_is_no_different(misdeed):
    bot = VirtualBot(lambda each: MISDEEDS[misdeed](each) if hasattr(each, "view") else FREE, wants_reports=True)
    played = play_virtually(bot, 8)

    assert len(played.boards) == 8
    assert {fault.kind for *_, fault in played.faults} == {"crash" if misdeed == "crashes" else "timeout"}


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_check_blames_only_the_turns_that_failed(misdeed):
    checkup = check_virtually(VirtualBot(lambda turn: MISDEEDS[misdeed](turn) if turn.legal_trumps else computes(0.05)))

    assert checkup.faults
    assert {str(fault.position.contract) for fault in checkup.faults} == {"abundance"}
    assert not any(fault.position.played or fault.position.trump for fault in checkup.faults)
    assert checkup.turns["solo as defender"] > 20


def test_a_check_says_which_turns_it_could_not_try():
    checkup = check_virtually(VirtualBot(lambda turn: crash() if turn.legal_calls else FREE))
    text = checkup_text("tested", checkup, None, is_attached=True)

    assert not checkup.has_passed
    assert not any(fault.position.contract for fault in checkup.faults)
    assert "solo as bidder" in checkup.unfinished
    assert "0 turns  not tried" in text
    assert "was asked nothing more after it exited with status 1" in text


def test_a_check_fails_a_bot_that_is_too_slow_on_average_and_passes_one_that_is_only_uneven():
    slow = check_virtually(VirtualBot(lambda turn: computes(0.15)))

    assert (slow.has_passed, slow.faults) == (False, [])
    assert check_virtually(VirtualBot(lambda turn: computes(0.6) if turn.legal_calls else FREE)).has_passed
