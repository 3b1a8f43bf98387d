"""Every starter kit makes the same moves as the Python one, in a sandbox and without a fault."""

import os
from pathlib import Path

import pytest
from support import block_of, need_runtime, run_arena, write_bot

from arena.bots.bundled import LANGUAGES
from arena.referee.block import play_block
from arena.referee.boards import places
from arena.rules import Contract, Rules

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("kits")]

BOARDS = 150
# Goulashes bring the long suits on which a kit bids abundance, and so chooses trumps.
RULES = Rules(["goulash"])
NOW_AND_THEN = """
def bid(self, turn):
    return turn.rng.choice(turn.legal) if turn.rng.random() < 0.08 else "pass"
def play(self, turn):
    return turn.rng.choice(turn.legal)
"""
# The other images take many minutes to make. ARENA_TEST_ALL_IMAGES=1 tests them too.
ALSO_IN_DOCKER = LANGUAGES[1:] if os.environ.get("ARENA_TEST_ALL_IMAGES") else ("perl",)


def played_by(language, sandbox, folder):
    run_arena("new", folder / language, "--language", language)
    other = write_bot(folder / "other.py", NOW_AND_THEN)
    bots = {"kit": folder / language, "twin": folder / language, "third": other, "fourth": other}
    played = play_block(block_of(bots, BOARDS, RULES, seed="kits", sandbox=sandbox))
    assert [stats.first_fault for stats in played.stats.values()] == [None] * 4
    return played.boards


@pytest.fixture(scope="module")
def reference(bubblewrap, tmp_path_factory):
    return played_by("python", bubblewrap, tmp_path_factory.mktemp("reference"))


def test_the_deals_reach_every_contract_and_the_kits_own_choice_of_trumps(reference):
    deals = [(places(board.number, turn), deal) for board in reference for turn, deal in enumerate(board.deals)]
    bid_by_kit = {deal.contract for seated, deal in deals if any(seated[seat] < 2 for seat in deal.bidders)}

    assert {deal.contract for _, deal in deals} >= set(Contract)
    assert bid_by_kit == {Contract.PROP_AND_COP, Contract.SOLO, Contract.MISERE, Contract.ABUNDANCE}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_kit_in_bubblewrap(language, bubblewrap, reference):
    need_runtime(language)

    assert played_by(language, bubblewrap, Path.cwd()) == reference


@pytest.mark.parametrize(
    "language", ["python", *(pytest.param(each, marks=pytest.mark.matrix) for each in ALSO_IN_DOCKER)]
)
def test_a_kit_in_docker(language, docker, reference):
    assert played_by(language, docker, Path.cwd()) == reference
