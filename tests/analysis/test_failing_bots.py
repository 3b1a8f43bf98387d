"""No comparison, review or tuning turns a bot's failure into a finding."""

import io
import json
from pathlib import Path

import pytest
from flawed import flawed_bot
from support import run_arena

from arena.analysis import resume_tuning, review, tune
from arena.errors import FailingBot
from arena.report.text.comparison import headline
from arena.report.text.review import write_review
from arena.report.text.tuning import write_tuning
from arena.tournament import Machine, compare, round_robin

SHARED = {"seed": "1", "machine": Machine(jobs=1)}


@pytest.fixture
def bot():
    return flawed_bot("bot")


def printed(write, found):
    write(found, "text", text := io.StringIO())
    return text.getvalue()


def played(*bots):
    return round_robin(bots, 24, **SHARED)


@pytest.mark.parametrize(("place", "how"), [(0, "the new fails"), (1, "the old fails"), (2, "an opponent fails")])
def test_a_comparison_puts_a_failure_down_to_no_habit(bot, place, how):
    bots = [f"{bot}@solo=5", f"{bot}@solo=4", f"{bot}@solo=9"]
    bots[place] += ",fails=always"
    found = compare(*bots[:2], 24, against=[bots[2], bot, bot], **SHARED).comparison()

    assert [(each.kind, each.how) for each in found.partings] == [("faults", how)]
    assert found.mostly_failing == [bots[place]]
    assert headline(found).startswith(f"{bots[place]} failed in {found.faults[bots[place]]} of 24 deals.")


def test_two_bots_that_fail_alike_do_not_pass_as_equal(bot):
    options = ("--against", bot, "--margin=300", "--pass-if=equal", "--jobs=1")
    run = run_arena("compare", f"{bot}@fails=always", f"{bot}@fails=always,solo=6", *options, status=1)

    assert run.stdout.startswith("bot@fails=always failed in ")
    assert "--pass-if is not met" in run.stderr


def test_a_coach_that_fails_is_an_error_and_not_agreement(bot):
    run = played(f"{bot}@solo=5", bot, bot, bot)

    for failure, evidence in (("fails=always", "too many honours"), ("solo=4,fails=against_solo", "cannot defend")):
        with pytest.raises(FailingBot, match=f"(?s)the coach failed.*{evidence}"):
            review(run.folder, "bot@solo=5", coach=f"{bot}@{failure}", deals=24, machine=SHARED["machine"])
    assert not (run.folder / "reviews").exists()


def test_the_substitutes_moves_are_no_habits_of_the_bot(bot):
    run = played(f"{bot}@solo=5,fails_with=5", bot, bot, bot)
    name, faults = next((row.name, row.faults) for row in run.standings().standings if row.faults)
    found = review(run.folder, name, coach=f"{bot}@solo=5", deals=24, machine=SHARED["machine"])

    assert (found.habits, found.loss) == ([], 0)
    assert (found.faults, found.deals, found.fines) == ({name: faults}, 24 - faults, 300 * faults / 24)
    assert f"{name} failed in {faults} of 24 deals." in printed(write_review, found)


def test_a_review_names_the_bot_that_spoiled_most_of_its_deals(bot):
    run = played(f"{bot}@fails=always", bot, bot, bot)

    for name in ("bot@fails=always", "bot"):
        with pytest.raises(FailingBot, match=r'(?s)Bot "bot@fails=always" failed in.*too many honours'):
            review(run.folder, name, coach=bot, deals=24, machine=SHARED["machine"])


def test_an_opponent_that_fails_only_against_the_coach_is_no_gain(bot):
    run = played(f"{bot}@solo=14", f"{bot}@solo=14,fails=against_solo", f"{bot}@solo=15", f"{bot}@solo=16")
    found = review(run.folder, "bot@solo=14", coach=f"{bot}@solo=6", deals=24, machine=SHARED["machine"])

    assert (found.habits, list(found.faults)) == ([], ["bot@solo=14,fails=against_solo"])


def test_a_trial_that_fails_has_its_traceback_and_is_never_the_best(bot):
    options = ("--parameter=fails=[to_start, always, never]", "--against", bot, "--deals=12", "--jobs=1", "--out=out")
    run = run_arena("tune", f"{bot}@flaw=bidding", *options, "--format=json")
    found, page = json.loads(run.stdout), Path("out/report/index.html").read_text()

    assert [trial["gain"] for trial in found["trials"]] == [None, None, 0]
    assert found["parameters"] == {"fails": "never"}
    for text in (run.stderr, page):
        assert "AssertionError: cannot start" in text
        assert "too many honours" in text
    assert 'class="best"' not in page


def test_a_tuning_whose_trials_all_fail_chooses_nothing(bot):
    found = tune(bot, ["fails_with=3,4"], against=[bot], deals=24, out="out", **SHARED)

    assert (found.parameters, found.verdict, found.is_complete) == ({}, "undecided", True)
    assert printed(write_tuning, found).startswith("Every trial of bot failed")
    assert resume_tuning("out") == found


def test_a_setting_that_only_avoids_a_failure_gains_nothing_by_it(bot):
    found = tune(f"{bot}@fails_with=4", ["fails_with=20,21"], against=[bot], deals=24, **SHARED)

    assert [trial.gain for trial in found.trials] == [0, 0]
    assert list(found.faults) == list(found.trial_faults) == ["bot@fails_with=4"]
    assert "is better" not in printed(write_tuning, found)


def test_a_setting_that_fails_only_on_fresh_boards_is_not_recommended(bot):
    found = tune(bot, ["fails=when_tired,never"], against=[bot], deals=4, **SHARED)

    assert found.fails_when_tuned
    assert "failed on fresh boards" in printed(write_tuning, found)


@pytest.mark.parametrize("is_opponent", [False, True])
def test_a_tuning_stops_if_the_deals_that_it_measures_from_are_spoiled(bot, is_opponent):
    broken = f"{bot}@fails=always"
    tuned, opponent = (bot, broken) if is_opponent else (broken, bot)

    with pytest.raises(FailingBot, match=r'(?s)Bot "bot@fails=always" failed in.*too many honours'):
        tune(tuned, ["solo=4,5"], against=[opponent, bot, bot], deals=12, **SHARED)
