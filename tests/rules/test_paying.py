"""Values and payments, usual and as a host sets them."""

import pytest
from example_deals import FOSTER_PLAY, foster

from arena.rules import STANDARD, BadValue, Contract, Rules, UnknownName, Variant

HOFFMANN = Rules(["overtricks"], {"prop_and_cop": 6, "solo": 6, "abundance": 18})


@pytest.mark.parametrize(
    ("contract", "just_made", "just_lost", "usual", "misere_higher"),
    [
        (Contract.PROP_AND_COP, 8, 7, 1, 1),
        (Contract.SOLO, 5, 4, 1, 1),
        (Contract.MISERE, 0, 1, 2, 3),
        (Contract.ABUNDANCE, 9, 8, 3, 2),
        (Contract.ABUNDANCE_IN_TRUMPS, 9, 8, 3, 2),
        (Contract.OPEN_MISERE, 0, 1, 4, 6),
        (Contract.ABUNDANCE_DECLARED, 13, 12, 6, 4),
    ],
)
def test_targets_and_values(contract, just_made, just_lost, usual, misere_higher):
    for rules, value in [(STANDARD, usual), (Rules(["misere-higher"]), misere_higher)]:
        assert (rules.payment(contract, just_made), rules.payment(contract, just_lost)) == (value, -value)


@pytest.mark.parametrize(
    ("rules", "contract", "tricks", "from_each"),
    [
        (STANDARD, Contract.SOLO, 6, 1),
        (STANDARD, Contract.MISERE, 1, -2),
        (HOFFMANN, Contract.PROP_AND_COP, 7, -7),
        (HOFFMANN, Contract.SOLO, 4, -7),
        (HOFFMANN, Contract.ABUNDANCE, 10, 20),
        (HOFFMANN, Contract.ABUNDANCE, 8, -19),
    ],
)
def test_worked_payments(rules, contract, tricks, from_each):
    assert rules.payment(contract, tricks) == from_each


@pytest.mark.parametrize(
    ("contract", "payments"),
    [
        (Contract.PROP_AND_COP, {0: -9, 7: -2, 8: 1, 9: 2, 13: 6}),
        (Contract.SOLO, {0: -6, 4: -2, 5: 1, 6: 2, 13: 9}),
        (Contract.ABUNDANCE, {6: -6, 8: -4, 9: 3, 10: 5, 13: 11}),
        (Contract.ABUNDANCE_IN_TRUMPS, {0: -12, 9: 3, 11: 7}),
        (Contract.MISERE, {0: 2, 1: -2}),
        (Contract.OPEN_MISERE, {0: 4, 1: -4}),
        (Contract.ABUNDANCE_DECLARED, {0: -6, 12: -6, 13: 6}),
    ],
)
def test_overtricks(contract, payments):
    assert {tricks: Rules(["overtricks"]).payment(contract, tricks) for tricks in payments} == payments


@pytest.mark.parametrize(
    ("rules", "calls", "chips"),
    [
        (HOFFMANN, "prop pass cop pass", (-7, 7, -7, 7)),
        (HOFFMANN, "pass pass pass solo", (7, 7, 7, -21)),
        (HOFFMANN, "pass pass prop cop", (-7, -7, 7, 7)),
        (Rules(["misere-higher", "overtricks"]), "pass pass abundance pass H", (6, 6, -18, 6)),
    ],
)
def test_chips_when_the_tricks_go_2_2_5_4(rules, calls, chips):
    assert foster(f"{calls} {FOSTER_PLAY}", rules).chips == chips


def test_a_thrown_in_deal_pays_nothing():
    deal = foster("pass pass pass pass")
    assert (deal.is_over, deal.is_made, deal.chips) == (True, False, (0, 0, 0, 0))


@pytest.mark.parametrize("variants", [[], ["misere-higher"]])
def test_a_hosts_value_changes_one_contract_and_never_the_order(variants):
    plain, hosted = Rules(variants), Rules(variants, {"solo": 1000})
    assert hosted.values == {**plain.values, Contract.SOLO: 1000}
    assert hosted.host_values == {Contract.SOLO: 1000}
    assert foster("solo", hosted).legal == foster("solo", plain).legal


@pytest.mark.parametrize("value", [0, -1, 1001, 1.0, "2", True, None])
def test_a_value_is_a_whole_number_in_range(value):
    with pytest.raises(BadValue, match="the value of solo must be a whole number from 1 to 1000"):
        Rules(values={"solo": value})


def test_a_value_is_set_once_and_for_a_known_contract():
    with pytest.raises(BadValue, match="set twice"):
        Rules(values={"misere": 2, "Misère": 3})
    with pytest.raises(UnknownName, match='nearest known one is "solo"'):
        Rules(values={"sollo": 2})


def test_rules_are_equal_when_they_make_the_same_game():
    rules = Rules(["goulash", "Overtricks", "goulash"], {"solo": 2})
    same = Rules([Variant.OVERTRICKS, Variant.GOULASH], {Contract.SOLO: 2, Contract.MISERE: 2})
    assert rules == same == eval(repr(rules)) and hash(rules) == hash(same)
    assert rules != Rules(rules.variants) != STANDARD
