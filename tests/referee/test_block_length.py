"""A block ends on time, or is the smallest there is. These tests run on a virtual clock."""

from pathlib import Path
from random import Random

import pytest
from virtual import FREE, HANGS, VirtualBot, VirtualTime, bids_solo, computes, play_virtually, remembering, sleeps

from arena.bots.snapshot import take_snapshot
from arena.execution.capacity import BLOCK_SECONDS, Capacity
from arena.execution.field import Field
from arena.execution.jobs import Outcome
from arena.execution.settings import Settings
from arena.limits import Limits
from arena.referee.block import Block, play_block
from arena.referee.boards import board_key
from arena.referee.bot_process import Conditions
from arena.referee.chunks import pack
from arena.referee.live_deal import Board
from arena.referee.waves import FIRST_WAVE
from arena.results.plan import Entry, Plan
from arena.results.store import Results
from arena.rules import STANDARD
from arena.tournament.formats.final import Pace, forecast
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.schedule import schedule


def thinks_once(cost, cards=6, **options):
    return remembering(lambda turn: cost if len(turn.hand) <= cards else FREE, **options)


def steady_paced(rng):
    """A bot that takes the same time in every deal that gets as far as its thinking."""
    spend, seconds = rng.choice([computes, sleeps]), rng.choice([0.003, 0.03, 0.2, 0.9])
    start = {"start_seconds": rng.choice([0, 0, 0.5, 4, 25])}
    return rng.choice(
        [
            thinks_once(spend(seconds), rng.randint(2, 13), **start),
            thinks_once(spend(seconds), rng.randint(2, 6), **start),
            VirtualBot(lambda turn: spend(seconds / 10), **start),
            VirtualBot(lambda each: spend(seconds / 3) if hasattr(each, "view") else FREE, wants_reports=True, **start),
            VirtualBot(lambda turn: HANGS if len(turn.hand) == 13 and turn.legal_cards else FREE, **start),
        ]
    )


@pytest.mark.parametrize("case", [*range(30), *(pytest.param(n, marks=pytest.mark.matrix) for n in range(30, 400))])
def test_a_block_takes_at_most_three_times_as_long_as_was_meant(case):
    rng = Random(case)
    seconds = rng.choice([2, 10, 10, 30, 60])
    rivals = [steady_paced(rng) if rng.random() < 0.15 else VirtualBot() for _ in range(3)]
    played = play_virtually(steady_paced(rng), 120, rivals, seconds=seconds, seed=f"case {case}")
    smallest = FIRST_WAVE
    while smallest < len(played.boards) and all(len(each.deals[0].moves) < 52 for each in played.boards[:smallest]):
        smallest *= 2

    assert played.seconds <= 3 * seconds or len(played.boards) <= smallest


@pytest.mark.parametrize("start_seconds", [0, 3])
def test_quick_bots_play_all_of_a_ladders_first_match(start_seconds):
    bot = VirtualBot(lambda turn: computes(0.001), start_seconds=start_seconds)

    assert len(play_virtually(bot, 24, seconds=10).boards) == 24


def test_a_block_is_not_much_shorter_than_was_meant():
    assert play_virtually(thinks_once(computes(0.2)), 240, seconds=30).seconds > 20


def test_a_slow_bot_is_timed_though_it_first_sits_down_late_in_a_block():
    bots = {name: VirtualBot(answer=bids_solo) for name in "abcd"} | {"slow": thinks_once(sleeps(0.9))}
    tables = [tuple("abcd"), ("a", "b", "c", "slow")]
    boards = [
        Board(match, n, board_key("late", match, n), each) for match, each in enumerate(tables) for n in range(90)
    ]
    with VirtualTime() as time:
        played = play_block(Block(boards, bots, Conditions(STANDARD, Limits(), None), 30))

    assert len(played.boards) > 90
    assert time.now < 45


def play_out(bots, tables, boards):
    """Play a round-robin in one job. Returns the time that it took, its bots' stats and the number of blocks."""
    field = Field(dict.fromkeys(bots, take_snapshot("random", 1)), Settings(STANDARD, Limits()))
    plan = Plan.of(field.settings, [Entry(name, "", "") for name in bots], tables, boards, "seed")
    with Results.create(Path("out"), plan) as results, VirtualTime() as time:
        run, blocks = RoundRobin(results, field, Capacity(1, 2**36, Limits())), 0
        while job := run.next_job(()):
            programs = {name: bots[name] for name in job.field.bots}
            conditions = Conditions(STANDARD, Limits(), None)
            played = play_block(Block(job.boards, programs, conditions, job.seconds, job.retired, hangers=job.hangers))
            run.store(job, Outcome(list(pack(played.boards)), played.stats, {}))
            blocks += 1
        return time.now, results.stats(), blocks


def test_a_default_match_with_a_bot_that_hangs_on_every_card_ends_in_a_few_minutes():
    bots = {"a": VirtualBot(lambda turn: HANGS if turn.legal_cards else FREE)} | {name: VirtualBot() for name in "bcd"}

    assert play_out(bots, [(0, 1, 2, 3)], 100)[0] < 180


def test_a_bot_that_hangs_rarely_is_waited_for_long_only_until_a_block_has_shown_it():
    rare = VirtualBot(lambda turn: HANGS if turn.seed % 3000 == 0 else computes(0.002), answer=bids_solo)
    _, stats, blocks = play_out({"a": rare} | {name: VirtualBot() for name in "bcd"}, [(0, 1, 2, 3)], 1500)
    largest = [max(len(call.messages) for call in life) for life in rare.lives if life]

    assert stats["a"].has_timed_out and blocks > 2
    assert max(largest) > 100 and max(largest[-8:]) == 8


def test_a_bot_gains_little_by_spending_every_fresh_bank():
    greedy = VirtualBot(lambda turn: computes(0.099 if greedy.lives[-1] else 10))
    _, stats, _ = play_out({"a": greedy} | {name: VirtualBot(answer=bids_solo) for name in "bcd"}, [(0, 1, 2, 3)], 200)

    assert stats["a"].first_fault is None
    assert stats["a"].cpu_seconds / stats["a"].decisions < 0.125


@pytest.mark.parametrize("start_seconds", [0.2, 5])
def test_a_finals_forecast_is_close_to_its_real_time_with_slow_bots_in_it(start_seconds):
    bots = {name: VirtualBot(start_seconds=0.2) for name in "abcd"} | {
        "late": thinks_once(computes(0.9), start_seconds=start_seconds),
        "sleeper": VirtualBot(lambda turn: sleeps(0.09), start_seconds=0.2),
    }
    settings = Settings(STANDARD, Limits())
    (size,) = forecast([Pace(0, 0)] * len(bots), 480, [], 1, 1, settings)
    seconds, stats, blocks = play_out(bots, schedule(len(bots), size.matches), size.boards_per_match)
    paces = [Pace(each.wall_seconds / size.deals_each, each.start_seconds) for each in stats.values()]
    (stage,) = forecast(paces, 480, [], 1, 1, settings)

    assert seconds / blocks > BLOCK_SECONDS / 2
    assert seconds / 1.5 < 3600 * stage.hours < 1.5 * seconds < 3600 * stage.worst_hours
