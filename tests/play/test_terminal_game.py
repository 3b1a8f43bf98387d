import json
import re
from pathlib import Path

from support import block_of, error_of, folder_of, light_bidder, run_arena, wait_for, write_bot

from arena.play.game import BoardSource, PracticeGame
from arena.play.movers import sandboxed_movers
from arena.rules import STANDARD, Seat

CHEAT = """
import json, sys
for line in sys.stdin:
    ((name, request),) = json.loads(line).items()
    answers = [{"call": "CALL_PASS", "card": turn["turned"]} for turn in request.get("turns", ())]
    print(json.dumps({name: {"answers": answers} if answers else {"protocolVersion": 1}}), flush=True)
"""
PONDERER = """
import json, sys, time
for line in sys.stdin:
    ((name, request),) = json.loads(line).items()
    reply = {"answers": [{"call": "CALL_PASS"}]} if name == "bid" else {"protocolVersion": 1}
    print(json.dumps({name: reply}), flush=True)
    while time.process_time() < 0.4:
        pass
    print("pondered", file=sys.stderr, flush=True)
"""
MANIFEST = 'run = "python -S bot.py"\nprotocol = "jsonl"'


def lines_of(file):
    return [json.loads(line) for line in Path(file).read_text().splitlines()]


def test_a_person_plays_whole_deals_and_is_asked_again_after_a_mistake():
    output = run_arena("play", "--deals=3", "--seed=1", input="nonsense\n PASS \nhint\n" + "1\n" * 60).stdout

    assert 'unknown call "nonsense"' in output
    assert "The coach (expert) would choose" in output
    assert output.count("Chips so far") == 3
    assert "S plays" in output


def test_the_end_of_input_ends_the_game_and_leaves_no_empty_file():
    bots = [light_bidder()] * 3
    assert "Your hand: S " in run_arena("play", *bots, "--coach=bidder", "--out=deals.jsonl", input="").stdout
    assert not Path("deals.jsonl").exists()


def test_deals_from_any_seat_are_written_as_they_were_played_and_can_be_played_again():
    table = [*[light_bidder()] * 3, "--coach=bidder", "--seed=2"]
    typed = "help\nundo\nhint\nmisere\nundo\n" + "1\n" * 40
    output = run_arena("play", *table, "--seat=north", "--deals=2", "--out=first.jsonl", input=typed).stdout

    for words in "You are N. E is bidder,", "follow the suit", "no move to take back", "choose solo", "Taken back":
        assert words in output
    first = lines_of("first.jsonl")
    assert [(line["players"]["N"], line["calls"][0]) for line in first] == [
        ("you", ["N", "pass"]),
        ("you", ["E", "solo"]),
    ]
    run_arena("verify", "first.jsonl")
    assert "already exists" in error_of("play", "--out=first.jsonl")

    Path("second.jsonl").write_text(json.dumps(first[1]))
    run_arena("play", *table, "--boards=second.jsonl", "--out=again.jsonl", input="1\n" * 40)
    assert [(line["dealer"], line["hands"]) for line in lines_of("again.jsonl")] == [("N", first[1]["hands"])]


def test_an_illegal_move_is_told_at_once_but_the_cards_that_it_names_only_after_the_deal():
    cheat = folder_of({"bot.toml": MANIFEST, "bot.py": CHEAT}, "cheat")
    table = [light_bidder(), cheat, "bidder", "--coach=bidder", "--seed=1", "--deals=1"]
    run = run_arena("play", *table, "--out=deals.jsonl", input="1\n" * 20)

    assert "N had a fault (illegal), and is fined." in run.stdout
    assert "may not" not in run.stdout
    assert re.search(r'Bot "cheat" made an illegal move: N may not play .., only', run.stderr)
    run_arena("verify", "deals.jsonl")


def test_a_bot_is_not_charged_for_what_it_does_while_the_person_thinks(capfd):
    bot = folder_of({"bot.toml": MANIFEST, "bot.py": PONDERER})
    block, faults, printed = block_of({"west": bot}, 0, bank_seconds=0.05, decision_ms=1), [], []
    conditions = block.conditions._replace(shows_output=True)
    with sandboxed_movers(block.programs, conditions, lambda name, failure: faults.append(failure)) as (mover,):
        wait_for(lambda: printed.append(capfd.readouterr().err) or "pondered" in "".join(printed))
        game = PracticeGame(BoardSource("test"), STANDARD, Seat.S, [mover] * 3, mover)
        game.step()

    assert len(game.moves) == 1
    assert faults == []


def test_but_one_that_spins_on_its_own_turn_is_stopped():
    bot = write_bot("spinner.py", "def bid(self, turn):\n    while True: pass")
    block, faults = block_of({"west": bot}, 0, bank_seconds=0.05, decision_ms=1), []
    with sandboxed_movers(block.programs, block.conditions, lambda name, failure: faults.append(failure)) as (mover,):
        PracticeGame(BoardSource("test"), STANDARD, Seat.S, [mover] * 3, mover).step()

    assert [fault.kind.value for fault in faults] == ["timeout"]


def test_options_of_the_browser_need_it():
    assert "go with --browser" in error_of("play", "--port=0")
