"""The sample bot `steady`, played in this process."""

from itertools import combinations
from random import Random
from statistics import fmean

import pytest
from positions import position

from arena.rules import PACK, SEATS, STANDARD, Contract, Deal, Phase, Rules, Seat, Variant
from arena.sdk import Bot
from arena.training import load
from benchmarks.steady import auctions, decide, outcomes, play_out

N, E, S, W = Seat
STEADY = load("steady")

WEAK = "J85.T96.J974.T87"
FAIR = "A85.KJ6.A974.Q87"
SOLO = "A85.AKJ96.K74.87"
LOW = "7532.842.653.942"
LOWEST = "6432.532.642.432"


class RandomPlay(Bot):
    def __init__(self):
        self.rng = Random(1)

    def play(self, turn):
        return self.rng.choice(turn.legal)


def test_four_of_it_throw_in_under_a_third_and_make_over_three_fifths():
    found = outcomes(STEADY, auctions(STEADY, 600, STANDARD, Random(1)))
    assert len(found.pop(None)) < 600 / 3
    assert fmean(chips > 0 for contract in found for chips in found[contract]) > 0.6
    assert fmean(found[Contract.PROP_AND_COP]) > 0 and fmean(found[Contract.SOLO]) > 0


@pytest.mark.parametrize(
    ("calls", "hand", "call"),
    [
        ("", WEAK, "pass"),
        ("", FAIR, "prop"),
        ("", SOLO, "solo"),
        ("", LOW, "misere"),
        ("", "AKQJ964.5.AK4.87", "abundance"),
        ("", "5.AKQJ964.AK4.87", "abundance_in_trumps"),
        ("", LOWEST, "open_misere"),
        ("", "AKQJT964.A.AK.AK", "abundance_declared"),
        ("pass prop pass pass", FAIR, "cop"),
        ("pass prop pass pass", WEAK, "pass"),
        ("prop pass pass pass", "A85.KQ96.A974.K8", "solo"),
        ("prop pass pass pass", FAIR, "pass"),
        ("solo misere pass pass", SOLO, "pass"),
    ],
)
def test_what_eldest_calls(calls, hand, call):
    assert str(decide(STEADY, position(calls, N=hand))) == call


@pytest.mark.parametrize(("hand", "call"), [(WEAK, "pass"), (FAIR, "cop"), (SOLO, "solo"), (LOW, "misere")])
def test_its_answer_to_a_prop(hand, call):
    assert str(decide(STEADY, position("prop", E=hand))) == call


@pytest.mark.parametrize("hand", [LOW, LOWEST, "AKQJ964.5.AK4.87", "5.AKQJ964.AK4.87", "AKQJ964.A.AKQ.AK"])
def test_its_rare_contracts_pay_on_average(hand):
    rng, deal = Random(hand), position("", N=hand)
    deals = [play_out(deal.view().sample(rng), [STEADY] * 4) for _ in range(20)]
    assert fmean(deal.chips[N] for deal in deals if deal.bidders == (N,)) > 0


def test_it_makes_the_sound_call_that_pays_best():
    assert str(decide(STEADY, position("", Rules(values={"prop_and_cop": 10}), N=SOLO))) == "prop"
    assert str(decide(STEADY, position("", Rules(values={"misere": 10}), N=LOWEST))) == "misere"


@pytest.mark.parametrize(
    ("moves", "hands", "move"),
    [
        pytest.param("abundance pass pass pass", {"N": "5.87.AKQJ964.AK4"}, "D", id="names its long suit"),
        pytest.param("solo pass pass pass", {"N": SOLO}, "HA", id="draws trumps"),
        pytest.param("pass solo pass pass", {"N": "KQJ.T96.9742.876"}, "SK", id="leads the top of a sequence"),
        pytest.param(
            "pass pass pass solo S2 S9 S4",
            {"N": "2.5432.5432.5432", "E": "9.9876.9876.9876", "W": "AQT3.AKQ.AKQ.AKQ"},
            "ST",
            id="wins as cheaply as it can",
        ),
        pytest.param(
            "pass prop pass cop S2 SK S4",
            {"N": "2.5432.5432.5432", "E": "K.9876.9876.9876", "W": "AQT3.AKQ.AKQ.AKQ"},
            "S3",
            id="leaves the trick to its partner",
        ),
        pytest.param(
            "solo pass pass pass SA", {"N": SOLO, "E": ".T83.AQ652.K9432"}, "H3", id="trumps an opponent's ace"
        ),
        pytest.param(
            "prop cop pass pass SA", {"N": SOLO, "E": ".T83.AQ652.K9643"}, "D2", id="does not trump its partner's ace"
        ),
        pytest.param(
            "pass misere pass pass S8", {"N": FAIR, "E": "9732.842.653.942"}, "S7", id="ducks as high as it can"
        ),
        pytest.param(
            "pass misere pass pass S8",
            {"N": FAIR, "E": ".T.K86532.965432"},
            "HT",
            id="discards its most dangerous card",
        ),
        pytest.param("misere pass pass pass S7", {"N": LOW, "E": "AK64.AK9.AK9.AK8"}, "S6", id="stays under a misere"),
        pytest.param(
            "pass open_misere pass pass SA S2 S3 S4",
            {"N": "AK.3.AKQJT.AKQJ4", "E": "2.7652.6432.8765", "S": "9873.KQJ.987.T93"},
            "C4",
            id="leads under the open hand",
        ),
    ],
)
def test_plain_tactics(moves, hands, move):
    assert str(decide(STEADY, position(moves, **hands))) == move


@pytest.mark.parametrize(
    "variants", [chosen for count in range(6) for chosen in combinations(map(str, Variant), count)], ids="+".join
)
def test_its_moves_are_legal_in_any_contract_under_any_rules(variants):
    rng = Random(str(variants))
    rules = Rules(variants, {contract: rng.randint(1, 1000) for contract in rng.sample(list(Contract), 3)})
    for opening in Deal.shuffled(rng, rules=rules).legal:
        deal = Deal.shuffled(rng, rng.choice(SEATS), rules)
        deal.apply(opening)
        while not deal.is_over:
            move = decide(STEADY, deal)
            assert move in deal.legal
            deal.apply(move)
            if deal.goulash_follows:
                deal = deal.goulash(rng.randint(1, 51))


def low_hand_contracts(call, count):
    """Deals in which E plays `call` on a hand with nothing above a ten."""
    rng = Random(call)
    for _ in range(count):
        low = rng.sample([card for card in PACK if card.rank <= 10], 13)
        rest = rng.sample([card for card in PACK if card not in low], 39)
        deal = Deal([rest[:13], low, rest[13:26], rest[26:]], W, rest[-1])
        for each in ("pass", call, "pass", "pass"):
            deal.apply(each)
        yield deal


@pytest.mark.parametrize("kind", ["tricks", "misere", "open_misere"])
def test_it_beats_random_play_as_bidder_and_as_defender(kind):
    deals = auctions(STEADY, 120, STANDARD, Random(2)) if kind == "tricks" else low_hand_contracts(kind, 100)
    deals = [deal for deal in deals if deal.phase is Phase.PLAY]

    def made(bidder, defender):
        tables = ([bidder if seat in deal.bidders else defender for seat in SEATS] for deal in deals)
        return fmean(play_out(deal.copy(), bots).is_made for deal, bots in zip(deals, tables, strict=True))

    assert made(RandomPlay(), STEADY) + 0.05 < made(STEADY, STEADY) < made(STEADY, RandomPlay()) - 0.05
