from collections import Counter
from itertools import combinations
from math import comb

import pytest

from arena.errors import InputError
from arena.tournament.schedule import schedule


@pytest.mark.parametrize("entries", [4, 5, 10])
def test_a_small_field_plays_every_table(entries):
    assert schedule(entries) == tuple(combinations(range(entries), 4))


@pytest.mark.parametrize(("entries", "wanted"), [(6, 3), (7, 40), (11, None), (13, 20), (30, None), (200, None)])
def test_all_play_equally_often_and_pairs_meet_about_equally_often(entries, wanted):
    tables = schedule(entries, wanted)
    played = Counter(entry for table in tables for entry in table)
    met = Counter(pair for table in tables for pair in combinations(sorted(table), 2))
    fair = 6 * len(tables) / comb(entries, 2)

    assert (wanted or 210) <= len(tables)
    assert all(len(set(table)) == 4 for table in tables)
    assert played == dict.fromkeys(range(entries), 4 * len(tables) / entries)
    assert all(abs(met[pair] - fair) < 1.5 for pair in combinations(range(entries), 2))


def test_a_schedule_that_is_too_long_is_refused():
    with pytest.raises(InputError, match="100,000 at most"):
        schedule(2000)
