import json
import os
from pathlib import Path

import pytest
from support import block_of, error_of, export_of, light_bidder, rows_of, run_arena, write_bot


def test_a_round_robin_plays_every_table_of_four_and_prints_the_table(finished_run):
    lines = finished_run.stdout.splitlines()

    assert lines[0].split() == "Rank Bot Rating 95% interval Range Leads Deals Bid Made Faults".split()
    assert lines[6].split()[:2] == ["5", "random"]
    assert "400/400 deals" in finished_run.stderr
    assert len({frozenset(line["players"].values()) for line in export_of(finished_run.folder)}) == 5


def test_a_bot_that_raises_has_its_first_traceback_shown_beside_its_log(finished_run):
    log = finished_run.folder / "logs" / "clumsy.log"

    assert finished_run.stderr.count("Traceback") == 1
    assert f"    ZeroDivisionError: division by zero\nIts log: {log}\nThe deal: arena replay " in finished_run.stderr
    assert 'clumsy.py", line' in finished_run.stderr
    assert "ZeroDivisionError" in log.read_text()


def test_a_new_bot_plays_at_once_with_steady_filling_the_table_and_its_own_results_left_out():
    run_arena("new", "my bot", "--language", "Python")
    Path("host.toml").write_text('[rules]\nvariants = ["one-round"]')
    run = run_arena("match", ".", "--deals", 8, "--format", "json", "--config", "../host.toml", cwd="my bot")

    assert {name: row["faults"] for name, row in rows_of(run).items()} == dict.fromkeys(
        ("my bot", "steady", "steady-2", "steady-3"), 0
    )
    assert "steady fills the empty seats" in run.stderr
    assert {row["low"] for row in rows_of(run).values()} == {None}
    (folder,) = Path("my bot/results").iterdir()
    assert json.loads((folder / "run.json").read_text())["format"] == 4
    assert export_of(folder)[0]["variants"] == ["one-round"]


def test_a_name_that_the_locale_cannot_spell_still_has_its_log():
    with Path(light_bidder(), "bot.toml").open("a", encoding="utf-8") as manifest:
        manifest.write('\nname = "Zoë"')
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run_arena("match", *["bidder"] * 4, "--deals", 4, "--out", "out", env=ascii_only)

    assert Path("out/logs/Zoë.log").exists()


def test_a_single_file_may_be_called_random():
    bot = write_bot("random.py", "def bid(self, turn): return turn.rng.choice(turn.legal)")
    run = run_arena("match", bot, *[light_bidder()] * 3, "--deals", 4, "--format", "json")

    assert rows_of(run)["random"]["faults"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("match steady --deals 10", "8 or 12"),
        ("match steady --deals 0", "try 4"),
        ("match steady --deals many", "--deals"),
        ("match stedy", 'unknown bot "stedy"; the nearest known one is "steady"'),
        ("match steady --variant overtrick", 'nearest known one is "overtricks"'),
        ("match steady --value slo=2", 'nearest known one is "solo"'),
        ("match steady --value solo", "solo=2"),
        ("match steady --sandbox bubble", 'nearest known one is "bubblewrap"'),
        ("match steady --decision-ms nan", "not a number"),
        ("match steady --config absent.toml", "cannot read absent.toml"),
        ("match steady --dealz 8", "--deals"),
        ("match steady steady steady steady steady", "round-robin"),
        ("match .", "has no bot.toml"),
        ("standings absent", "no such folder"),
        ("export .", "not a results folder"),
        ("new bot --language pyhton", 'nearest known one is "python"'),
    ],
)
def test_wrong_usage_gets_one_line_and_leaves_nothing(arguments, message):
    assert message in error_of(*arguments.split())
    assert not list(Path().iterdir())


@pytest.mark.parametrize("command", ["match steady --out kept", "new kept"])
def test_an_existing_folder_is_never_overwritten(command):
    Path("kept").mkdir()
    Path("kept/bot.py").write_text("mine")

    assert "already exists" in error_of(*command.split())
    assert [(path.name, path.read_text()) for path in Path("kept").iterdir()] == [("bot.py", "mine")]


@pytest.mark.parametrize(
    ("code", "messages"),
    [
        ("import no_such_module", ["exited with status 1 before it answered", "    ModuleNotFoundError"]),
        ("print('\\x1b[2Jbye')", ["exited with status 0", "\\x1b[2Jbye", "serve("]),
        ("import time; print('loading'); time.sleep(60)", ["within 5 s", "    loading", "--start-seconds"]),
        ("from arena.sdk import *\nclass B(Bot):\n  def start(self, game): {}['key']\nserve(B())", ["KeyError"]),
    ],
)
def test_a_bot_that_cannot_start_is_reported_before_any_deal(code, messages):
    Path("broken.py").write_text(code)
    seconds = 5 if "sleep" in code else 60
    errors = run_arena("match", *["broken.py"] * 4, "--start-seconds", seconds, "--out", "out", status=1).stderr

    assert 'Error: bot "broken" ' in errors
    assert [message for message in messages if message not in errors] == []
    assert not Path("out").exists()


def test_auto_sandboxes_without_being_asked(bubblewrap):
    bot = write_bot("prober.py", "", "print(os.getcwd())")
    run = run_arena("match", bot, *[light_bidder()] * 3, "--deals", 4, "--out", "out", env={"ARENA_SANDBOX": ""})

    assert "Sandbox: bubblewrap" in run.stderr
    assert set(Path("out/logs/prober.log").read_text().split()) == {"/bot"}


def test_with_no_sandbox_the_bundled_bots_run_and_the_output_says_so(no_sandbox):
    assert "run as plain processes" in run_arena("match", "random", "--deals", 4, env=no_sandbox).stderr


def test_with_no_sandbox_any_other_bot_is_refused_with_the_remedy(no_sandbox):
    bot = write_bot("steady.py", "", "open('ran', 'w')")
    errors = run_arena("match", bot, env=no_sandbox, status=1).stderr

    assert "apt install bubblewrap" in errors
    assert "--sandbox none" in errors
    assert list(Path().iterdir()) == [bot]


def test_a_sandbox_that_was_asked_for_is_never_done_without(no_sandbox):
    assert "bwrap is not installed" in error_of("match", "random", "--sandbox", "bubblewrap", env=no_sandbox, status=1)


def test_results_may_not_go_where_bots_can_read(bubblewrap):
    toolchain = block_of(dict.fromkeys("abcd", "random"), boards=1).programs["a"].toolchain
    runtime = next(folder for folder in toolchain if folder.is_relative_to(os.environ["ARENA_CACHE"]))

    assert "bots can read" in error_of("match", *["random"] * 4, "--out", runtime / "out")
