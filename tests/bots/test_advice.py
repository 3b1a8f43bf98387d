"""A bot that cannot start is told its cause, and a remedy that works where it is read."""

from pathlib import Path

import pytest
from support import folder_of, run_arena

from arena.bots.advice import Cause, Diagnosis, UnfitBot
from arena.bots.snapshot import take_snapshot
from arena.execution.field import Field
from arena.execution.settings import Settings

SERVE = "\nfrom arena.sdk import *\nserve(Bot())"
FREEZE = "click==8.3.0\r\ngrpcio==1.0.0\r\nsolo-whist-arena @ file:///Downloads/arena\r\n"


def refusal(bot):
    with pytest.raises(UnfitBot) as caught:
        Field({"mine": take_snapshot(bot, 1)}, Settings(), "bubblewrap").make_ready().try_starting()
    return caught.value


@pytest.mark.parametrize(
    ("bot", "files", "cause", "subject"),
    [
        ("mine/bot.py", {"bot.py": "import helper", "helper.py": ""}, Cause.FILE_BESIDE, "helper.py"),
        ("mine/bot.py", {"bot.py": "open('weights.txt')", "weights.txt": ""}, Cause.FILE_BESIDE, "weights.txt"),
        ("mine", {"bot.py": "import helper", "src/Helper.py": ""}, Cause.FILE_ELSEWHERE, "src/Helper.py"),
        ("mine", {"bot.py": "open('results/a.txt')", "results/a.txt": ""}, Cause.FILE_LEFT_OUT, "results/a.txt"),
        ("mine", {"bot.py": "open('/home/me/a.txt')"}, Cause.FILE_MISSING, "/home/me/a.txt"),
        ("mine", {"bot.py": SERVE, "arena.py": ""}, Cause.HIDES_MODULE, "arena.py"),
        ("mine", {"bot.py": SERVE, "random.py": ""}, Cause.HIDES_MODULE, "random.py"),
        ("mine", {"bot.py": SERVE, "queue.py": ""}, Cause.HIDES_MODULE, "queue.py"),
        ("mine", {"bot.py": "import sklearn"}, Cause.PACKAGE_UNLISTED, "scikit-learn"),
        ("mine", {"bot.py": "import helper"}, Cause.UNKNOWN_MODULE, "helper"),
        ("mine", {"bot.py": "1 / 0", "test.py": ""}, Cause.OWN_CODE, ""),
        ("mine", {"bot.py": ""}, Cause.NEVER_SERVED, ""),
        ("mine", {"bot.toml": 'run = "nonesuch"'}, Cause.NO_PROGRAM, ""),
    ],
    ids=lambda value: value.name if isinstance(value, Cause) else "",
)
def test_the_cause_is_found(bubblewrap, bot, files, cause, subject):
    folder_of(files)
    error = refusal(bot)

    assert error.diagnosis == (cause, subject)
    assert str(error).index(error.diagnosis.remedy(is_on_site=False)) < str(error).index("\nIt")


@pytest.mark.parametrize("cause", Cause)
def test_no_remedy_on_a_site_names_an_option_or_a_registry(cause):
    remedy = Diagnosis(cause, "thing").remedy(is_on_site=True)

    assert "--" not in remedy
    assert "requirements" not in remedy


def test_a_fault_in_a_check_gets_its_remedy_too(bubblewrap):
    code = "from arena.sdk import *\nclass B(Bot):\n  def bid(self, turn): open('results/table')\nserve(B())"

    assert "results/table was left out" in run_arena("check", folder_of({"bot.py": code}), status=1).stdout


def test_too_much_shared_memory_is_named(bubblewrap):
    code = (
        "from multiprocessing.shared_memory import *\nit = SharedMemory('a', True, 4 << 20)\nit.buf[:] = bytes(4 << 20)"
    )

    assert "1 MB of shared memory" in str(refusal(folder_of({"bot.py": code})))


@pytest.mark.slow
def test_a_pip_freeze_builds_with_no_network_and_a_package_that_is_then_missed_is_named(bubblewrap):
    folder_of({"bot.py": f"import click{SERVE}", "unique": str(Path.cwd())})
    Path("mine/requirements.txt").write_text(FREEZE, "utf-16")

    assert refusal("mine").diagnosis == (Cause.PACKAGE_NOT_FETCHED, "click")
    run_arena("check", "mine", "--build-network")
