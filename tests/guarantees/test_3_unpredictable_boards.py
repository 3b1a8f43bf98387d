"""Boards cannot be predicted."""

import json
import pickle
from collections import Counter
from pathlib import Path

from scipy.stats import chisquare
from support import run_arena

from arena.bots.snapshot import take_snapshot
from arena.execution.capacity import Capacity
from arena.execution.field import Field
from arena.execution.settings import Settings
from arena.limits import Limits
from arena.referee.boards import Layout, board_key, new_seed
from arena.results.plan import Entry, Plan
from arena.results.store import Results
from arena.rules import STANDARD
from arena.tournament.formats.round_robin import RoundRobin


def test_a_run_without_a_seed_draws_128_fresh_bits():
    run_arena("match", "random", "--deals", 4, "--out", "out")
    seeds = [json.loads(Path("out/run.json").read_text())["seed"], *(new_seed() for _ in range(200))]

    assert len(set(seeds)) == len(seeds)
    assert all(len(bytes.fromhex(seed)) >= 16 for seed in seeds)
    for bit in range(128):
        assert {int(seed, 16) >> bit & 1 for seed in seeds} == {0, 1}


def test_every_part_of_the_seed_the_match_and_the_number_changes_the_board():
    seed = "0" * 100
    seeds = [seed, *(seed[:index] + "1" + seed[index + 1 :] for index in range(100))]
    places = [(0, 0), (0, 1), (1, 0), (1, 11), (11, 1)]

    packs = {Layout.of(board_key(seed, *place)).pack for seed in seeds for place in places}

    assert len(packs) == len(seeds) * len(places)


def test_any_card_is_as_likely_in_any_place_and_any_cut_as_likely_as_another():
    layouts = [Layout.of(board_key("uniform", 0, board)) for board in range(5200)]
    places = Counter(pair for layout in layouts for pair in enumerate(layout.pack))
    cuts = Counter(cut for layout in layouts for cut in layout.cuts)

    assert len(places) == 52 * 52
    assert sorted(cuts) == list(range(1, 52))
    assert chisquare(list(places.values())).pvalue > 0.001
    assert chisquare(list(cuts.values())).pvalue > 0.001


def test_what_is_sent_to_a_worker_has_its_own_boards_keys_and_neither_the_seed_nor_any_other_key():
    seed = "the secret seed"
    field = Field(dict.fromkeys("abcd", take_snapshot("random", 1)), Settings(STANDARD, Limits()))
    entries = [Entry(name, "", "") for name in field.bots]
    with Results.create(Path("out"), Plan.of(field.settings, entries, [(0, 1, 2, 3)], 400, seed)) as results:
        job = RoundRobin(results, field, Capacity(4, 2**33, Limits())).next_job(())
    sent = pickle.dumps(job)

    assert seed.encode() not in sent
    assert [number for number in range(400) if board_key(seed, 0, number) in sent] == list(range(100))
