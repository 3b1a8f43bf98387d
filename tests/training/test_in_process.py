import sys
from pathlib import Path

import pytest
from support import export_of, folder_of, run_arena, write_bot

from arena.bots.bundled import BUNDLED
from arena.errors import InputError
from arena.rules import Deal, Rules
from arena.sdk import Bot
from arena.training import at_home, load, play

POSITION = "W H3 | AJ87.6.T7653.K98 9532.T42.98.AJ32 KQ.AQ975.AQ.QT64 T64.KJ83.KJ42.75"
TELLER = """
def bid(self, turn):
    print(turn._message.SerializeToString().hex())
    return turn.rng.choice(turn.legal[:3])
play = bid
"""


def test_turns_and_deals_are_the_same_as_over_the_wire(capsys):
    bot = write_bot("teller.py", TELLER)
    run_arena("match", bot, "random", "--deals=24", "--seed=7", "--variant=goulash", "--out=out")
    last_lines = {(line["board"], line["rotation"]): line for line in export_of("out")}
    played = play([bot, "random"], 24, seed="7", rules=Rules(["goulash"]))

    assert sorted(capsys.readouterr().out.split()) == sorted(Path("out/logs/teller.log").read_text().split())
    assert len(played) == 24
    for each in played:
        line = last_lines[each.board, each.rotation]
        assert list(map(str, each.deal.played)) == line["play"]
        assert each.scores[0] == next(line["chips"][seat] for seat in "NESW" if line["players"][seat] == "teller")


def test_an_instance_keeps_what_it_learns_and_an_exception_is_a_fine():
    class Learner(Bot):
        seen = 0

        def bid(self, turn):
            raise ValueError

        def finished(self, deal):
            self.seen += 1

    learner = Learner()

    assert {each.scores for each in play([learner, Bot, Bot, Bot], 8)} == {(-3, 0, 0, 0)}
    assert learner.seen == 8


def test_two_versions_of_a_bot_keep_their_own_modules():
    script = "import tuning\nfrom arena.sdk import *\nbot = Bot()\nbot.level = tuning.LEVEL\nserve(bot)"
    for level in "12":
        folder_of({"bot.toml": 'run = "python bot.py"', "bot.py": script, "tuning.py": f"LEVEL = {level}"}, level)

    assert [load(folder).level for folder in "12"] == [1, 2]
    with pytest.raises(InputError, match='nearest known one is "steady"'):
        load("stedy")


def test_a_loaded_bot_finds_its_files_arguments_and_modules_as_in_a_match():
    methods = """
        def start(self, game):
            self.call = open("weights.txt").read()
        def bid(self, turn):
            import late
            return self.call if (late.LEVEL, sys.argv[1:]) == (open("level").read(), ["fast"]) else 1 / 0
        """
    for level in "12":
        files = {"bot.toml": 'run = "python code/bot.py fast"', "weights.txt": "pass", "level": level}
        folder_of(files | {"code/late.py": f"LEVEL = '{level}'"}, level)
        write_bot(f"{level}/code/bot.py", methods)
    here = Path.cwd()

    assert {each.scores for each in play(["1", load("2"), Bot, Bot], 4)} == {(0, 0, 0, 0)}
    assert Path.cwd() == here
    assert "late" not in sys.modules


@pytest.mark.parametrize("name", BUNDLED)
def test_every_bundled_bot_answers_about_a_deal_of_ones_own_and_always_alike(name):
    bot, deal = load(name), Deal.parse(POSITION)
    assert bot.bid(deal.view()) in deal.legal
    for call in ("pass", "pass", "abundance", "pass"):
        deal.apply(call)
    deal.apply(bot.choose_trump(deal.view()))
    while len(deal.played) < 36:
        deal.apply(deal.legal[0])

    assert bot.play(deal.view()) == load(name).play(deal.view())
    while not deal.is_over:
        deal.apply(bot.play(deal.view()))
    assert sum(deal.tricks) == 13


def test_a_loaded_bot_has_been_started_with_its_rules_and_parameters():
    folder_of({"bot.toml": 'run = "python bot.py"\n[parameters]\nsolo = 4.5\ncop = 2', "late.py": "CALL = 'solo'"})
    methods = """
        def start(self, game):
            self.game = game
        def bid(self, turn):
            import late
            return late.CALL
        """
    write_bot("mine/bot.py", methods)
    bot, view = load("mine@cop=3", Rules(["goulash"])), Deal.parse(POSITION).view()

    assert (bot.game.parameters, bot.game.rules) == ({"solo": "4.5", "cop": "3"}, Rules(["goulash"]))
    with at_home(bot):
        assert bot.bid(view) == "solo"
    assert [str(load(name).bid(view)) for name in ("steady", "steady@solo=0,bare_solo=0")] == ["pass", "solo"]


def test_a_bot_that_is_played_by_name_is_started_once_for_each_rotation(capsys):
    bot = write_bot("mine.py", "def start(self, game):\n    print(game.parameters)")
    play([f"{bot}@solo=4", Bot, Bot, Bot], 4)

    assert capsys.readouterr().out.splitlines() == ["{'solo': '4'}"] * 4
