import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from support import SOLO_BIDDER, folder_of, light_bidder, rows_of, run_arena, write_bot

from arena.bots.bundled import LANGUAGES
from arena.rules import Contract


def test_check_puts_every_kind_of_turn_and_reports_time_and_memory():
    lines = run_arena("check", "steady").stdout.splitlines()
    drills = {line.split("  ")[0]: int(line.split()[-3]) for line in lines if line.endswith("turns  ok")}

    wanted = [f"{contract} as defender" for contract in Contract] + [f"{bid} as bidder" for bid in list(Contract)[1:]]
    wanted += ["prop_and_cop as proposer", "late cop", "raising a prop", "open hand as defender", "choosing trumps"]
    assert all(drills[name] > 0 for name in wanted)
    assert {line.split()[0] for line in lines if line} >= {"Start", "CPU", "Memory"}


def test_check_shows_a_fault_with_its_position():
    bot = write_bot("blind.py", "def play(self, turn):\n    return 1 / 0 if turn.open_hand else turn.legal[0]")
    output = run_arena("check", bot, status=1).stdout

    assert "In open hand as defender, it raised an error" in output
    assert "    open hand S " in output
    assert "ZeroDivisionError" in output
    assert "In solo" not in output


def test_doctor_reports_on_everything(bubblewrap):
    lines = [line.split() for line in run_arena("doctor").stdout.splitlines()]

    assert {words[1] for words in lines if words[:1] in (["ok"], ["no"])} == {"bubblewrap", "docker", *LANGUAGES}
    assert ["ok", "bubblewrap", "works,"] in [words[:3] for words in lines]


def test_doctor_gives_remedies_when_nothing_works(no_sandbox):
    output = run_arena("doctor", status=1, env=no_sandbox).stdout

    assert "apt install bubblewrap" in output
    assert "Docker Desktop" in output


def test_an_attached_bot_plays_unrated():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    environment = os.environ | {"ARENA_ADDRESS": address}
    script = write_bot("mine.py", SOLO_BIDDER + "def start(self, game):\n    print(game.parameters, flush=True)")
    with subprocess.Popen([sys.executable, script], env=environment, stdout=subprocess.PIPE, text=True) as bot:
        try:
            field = f"{address}@solo=4", *[light_bidder()] * 3
            run = run_arena("match", *field, "--deals=8", "--format=json", "--out=out")
            checked = run_arena("check", address).stdout
        finally:
            bot.kill()
        greetings = bot.stdout.read().splitlines()

    assert "{'solo': '4'}" in greetings and greetings[-1] == "{}"
    assert rows_of(run)["attached"]["faults"] == 0
    assert rows_of(run)["attached"]["bid"] > 0
    assert "not metered" in checked and "Memory" not in checked
    assert "UNRATED: an attached bot" in run_arena("standings", "out").stdout


def test_without_the_clock_a_slow_bot_has_no_faults_and_its_output_is_shown():
    methods = """
    def bid(self, turn):
        print("thinking \\x1b[2J")
        until = time.process_time() + 0.1
        while time.process_time() < until:
            pass
        return "pass"
    """
    options = (
        "match",
        write_bot("slow.py", methods),
        *[light_bidder()] * 3,
        "--deals=4",
        "--format=json",
        "--decision-ms=1",
    )
    options += ("--bank-seconds=0.05",)
    run = run_arena(*options, "--no-clock", "--show-output")

    assert rows_of(run)["slow"]["faults"] == 0
    assert json.loads(run.stdout)["unrated"] == "the clock was off"
    assert "slow| thinking \\x1b[2J" in run.stderr
    assert rows_of(run_arena(*options))["slow"]["faults"] == 4


def test_a_long_build_shows_its_latest_line_even_in_a_log():
    manifest = 'run = "python bot.py"\nbuild = ["sh", "-c", "echo compiling the core; sleep 1"]'
    files = {"bot.toml": manifest, "bot.py": "from arena.sdk import *\nserve(Bot())", "unique": str(Path.cwd())}

    errors = run_arena("check", folder_of(files), env={"ARENA_REMIND_SECONDS": "0.01"}).stderr

    assert " s] Building mine: compiling the core" in errors
