"""The sample bot `expert`. Its strength takes minutes to measure, and is left to benchmarks/bundled.py."""

from random import Random

import pytest
from positions import position
from support import run_arena

from arena.rules import Rules, Seat, substitute
from arena.training import load, play

SOLO = "A85.AKJ96.K74.87"


@pytest.fixture(scope="module")
def expert():
    return load("expert")


def decide(bot, deal):
    turn = deal.view()
    turn.rng = Random(1)
    return (bot.bid, bot.choose_trump, bot.play)[deal.phase](turn)


def finished(bot, deal):
    """With `bot` as N, and the substitute's lowest cards from the others."""
    while not deal.is_over:
        deal.apply(decide(bot, deal) if deal.to_move is Seat.N else substitute(deal))
    return deal


def test_it_repeats_whatever_it_has_played_before(expert):
    def moves(bot):
        return [played.deal.move_ids for played in play([bot], 4, seed="again")]

    first = moves("expert")
    play([expert], 4, seed="other")
    assert moves(expert) == first


@pytest.mark.slow
@pytest.mark.matrix
def test_it_has_no_faults_under_variants():
    variants = [f"--variant={name}" for name in ("overtricks", "misere-higher", "goulash")]
    assert "no faults" in run_arena("check", "expert", *variants).stdout


@pytest.mark.parametrize(
    ("calls", "hand", "call"),
    [
        ("", "J85.T96.J974.QT8", "pass"),
        ("", SOLO, "solo"),
        ("", "7532.842.653.942", "misere"),
        ("", "6432.532.642.432", "open_misere"),
        ("", "AKQJT64.5.AKQ.87", "abundance"),
        ("", "AKQJT964.A.AK.AK", "abundance_declared"),
        ("pass prop pass pass", "A85.KJ6.A974.Q87", "cop"),
        ("solo misere pass pass", SOLO, "pass"),
    ],
)
def test_what_eldest_calls(expert, calls, hand, call):
    assert str(decide(expert, position(calls, N=hand))) == call


def test_its_calls_follow_the_values(expert):
    assert str(decide(expert, position("", Rules(values={"prop_and_cop": 20}), N=SOLO))) == "prop"


@pytest.mark.parametrize(
    ("moves", "hands", "move"),
    [
        pytest.param("abundance pass pass pass", {"N": "5.87.AKQJ964.AK4"}, "D", id="names its long suit"),
        pytest.param(
            "pass misere pass pass S8", {"N": SOLO, "E": "9732.842.653.942"}, "S7", id="ducks as high as it can"
        ),
    ],
)
def test_plain_tactics(expert, moves, hands, move):
    assert str(decide(expert, position(moves, **hands))) == move


def test_it_draws_trumps_before_it_cashes_the_rest(expert):
    """Every trick is there, unless a plain winner is led while E can trump it."""
    deal = position(
        "abundance_in_trumps pass pass pass", Rules(["overtricks"]), N="AKQJT.AKQJT9.A.A", E=".432.KQJT9.KQJT9"
    )
    assert finished(expert, deal).tricks[Seat.N] == 13


def test_it_leads_under_an_open_misere_before_the_bidder_can_discard(expert):
    """Another spade would let E throw its queen."""
    deal = position(
        "pass open_misere pass pass SA S2 S3 S4", N="AKQJT.AK.AKQ.AK2", E="2.65432.765432.Q", S="9873.987.JT9.T93"
    )
    assert not finished(expert, deal).is_made
