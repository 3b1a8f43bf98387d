from collections import Counter
from random import Random

from arena.execution.capacity import MAX_ENTRIES
from arena.limits import Limits
from arena.results.plan import Entry, Plan, entry_names
from arena.tournament.backlog import Backlog
from arena.tournament.schedule import schedule


def backlog_of(entries, boards, jobs):
    field = tuple(Entry(f"bot {index}", "", "") for index in range(entries))
    plan = Plan("seed", (), {}, Limits(), "none", field, schedule(entries), boards)
    return Backlog(plan, [(match, range(boards)) for match in range(len(plan.matches))], jobs)


def test_every_board_is_played_once_however_blocks_are_cut_short():
    rng, backlog, played = Random(3), backlog_of(10, 7, jobs=3), Counter()
    while backlog.boards:
        boards = backlog.take(backlog.block_size, lambda entries: len(entries) <= 8)
        assert len({name for board in boards for name in board.entries}) <= 8
        kept = rng.randint(0, len(boards))
        played.update((board.match, board.number) for board in boards[:kept])
        backlog.give_back(boards, kept)

    assert played == {(match, board): 1 for match in range(210) for board in range(7)}


def test_quick_bots_get_one_block_for_each_job_and_blocks_span_matches():
    backlog = backlog_of(8, 100, jobs=2)

    assert [len(backlog.take(backlog.block_size, lambda entries: True)) for _ in range(3)] == [3500, 3500, 0]


def test_an_entry_that_waits_holds_up_only_its_own_tables():
    backlog = backlog_of(6, 2, jobs=1)
    boards = backlog.take(100, lambda entries: True, waiting={"bot 0"})

    assert (len(boards), backlog.boards) == (10, 20)
    assert not any("bot 0" in board.entries for board in boards)


def test_a_large_field_starts_each_bot_once_for_many_matches():
    backlog, starts = backlog_of(100, 24, jobs=2), 0
    while boards := backlog.take(backlog.block_size, lambda entries: len(entries) <= MAX_ENTRIES):
        starts += len({name for board in boards for name in board.entries})

    assert 4 * len(schedule(100)) / starts > 6


def test_repeated_names_are_numbered_without_taking_another_bots():
    assert entry_names(["a", "a", "a-2", "A", "b"]) == ["a", "a-3", "a-2", "A-4", "b"]
