from collections import Counter
from random import Random

from arena.limits import Limits
from arena.tournament.backlog import MAX_ENTRIES, Backlog
from arena.tournament.plan import Entry, Plan, entry_names
from arena.tournament.schedule import schedule


def backlog_of(entries, boards, jobs):
    field = tuple(Entry(f"bot {index}", "", "") for index in range(entries))
    plan = Plan("seed", (), {}, Limits(), "none", field, schedule(entries), boards)
    return Backlog(plan, [(match, range(boards)) for match in range(len(plan.matches))], jobs)


def test_every_board_is_played_once_however_blocks_are_cut_short():
    rng, backlog, played = Random(3), backlog_of(10, 7, jobs=3), Counter()
    while backlog.boards:
        boards = backlog.take()
        assert len({name for board in boards for name in board.entries}) <= MAX_ENTRIES
        kept = rng.randint(0, len(boards))
        played.update((board.match, board.number) for board in boards[:kept])
        backlog.give_back(boards, kept)

    assert played == {(match, board): 1 for match in range(210) for board in range(7)}


def test_quick_bots_get_one_block_for_each_job_and_blocks_span_matches():
    backlog = backlog_of(8, 100, jobs=2)

    assert [len(backlog.take()), len(backlog.take()), backlog.boards] == [3500, 3500, 0]


def test_repeated_names_are_numbered_without_taking_another_bots():
    assert entry_names(["a", "a", "a-2", "A", "b"]) == ["a", "a-3", "a-2", "A-4", "b"]
