import json
from collections import Counter
from pathlib import Path

import jinja2
import pytest
from staged import plan_of, played, stored

from arena.referee.chunks import Totals
from arena.referee.records import BotStats
from arena.report.contracts import contract_tallies, merged, role_rows
from arena.report.html.environment import TEMPLATES, add_filters
from arena.report.html.replays import board_data
from arena.report.html.rivals import rivals_of
from arena.report.html.survey import Survey
from arena.results.standings import HeadToHead, Standing
from arena.results.store import Results
from arena.results.table import FolderFit
from arena.rules import SEATS, Contract, winning_card

PLAN = plan_of("abcd", 60, ["goulash"])
BOARDS = [played(PLAN, 0, number) for number in range(60)]


def test_tallies_agree_with_the_standings_totals_and_survive_json():
    totals = Totals.of(BOARDS)
    halves = zip(contract_tallies(BOARDS[:25]), contract_tallies(BOARDS[25:]), strict=True)

    for place, (one, other) in enumerate(halves):
        tally = merged(json.loads(json.dumps(one)), other)
        roles = list(role_rows(tally).values())
        assert tally == contract_tallies(BOARDS)[place]
        assert sum(role.deals for role in roles) == 240
        assert sum(role.chips for role in roles) == totals.tally.sums[place]
        assert sum(role.deals for role in roles[:3]) == totals.bid[place]
        assert sum(role.won for role in roles[:3]) == totals.made[place]


def test_a_replay_has_every_move_and_each_tricks_winner():
    contracts = Counter()
    for board in BOARDS:
        for rotation, shown in enumerate(board_data(board, "abcd", PLAN.rules)["rotations"]):
            assert sum(len(deal["moves"].split()) for deal in shown["deals"]) == len(board.deals[rotation].moves)
            for deal, data in zip(board.replay(rotation, PLAN.rules), shown["deals"], strict=True):
                tricks = [deal.played[start : start + 4] for start in range(0, len(deal.played), 4)]
                winners = [deal.played_by[deal.played.index(winning_card(trick, deal.trump))] for trick in tricks]
                assert data["winners"] == "".join(map(str, winners))
                assert data["moves"].split()[data["playFrom"] :] == [str(card) for card in deal.played]
                is_open = deal.contract is Contract.OPEN_MISERE
                assert data.get("openFrom") == (data["playFrom"] + 4 if is_open else None)
                contracts[deal.contract] += 1
    assert len(contracts) >= 7


def test_the_worst_boards_are_those_furthest_behind_the_others_who_held_the_same_cards():
    def shortfall(board, rotation):
        seat = SEATS[board.places(rotation).index(0)]
        hands = [board.replay(each, PLAN.rules)[-1].dealt(seat) for each in range(4)]
        others = [
            deal.score(seat)
            for each, deal in enumerate(board.deals)
            if each != rotation and hands[each] == hands[rotation]
        ]
        return board.deals[rotation].score(seat) - sum(others) / len(others) if others else 0

    stats, lines = {name: BotStats() for name in "abcd"}, {name: name for name in "abcd"}
    survey = Survey(PLAN, stats, [BOARDS[:30], BOARDS[30:]], lines, {name: [0] for name in "abcd"})

    expected = sorted(min(shortfall(board, rotation) for rotation in range(4)) for board in BOARDS)[:10]
    assert [each.shortfall for each in survey.profiles["a"].worst] == pytest.approx(expected)


def test_each_move_is_placed_in_its_own_goulash():
    reached = set()
    for board in [*BOARDS, played(PLAN, 0, 60, [""] * 4)]:
        for rotation in range(4):
            expected = [len(deal.thrown_in) for deal, _ in board.positions(rotation, PLAN.rules)]
            assert [board.goulash_of(rotation, PLAN.rules, move) for move in range(len(expected))] == expected
            assert board.goulash_of(rotation, PLAN.rules) == expected[-1]
            reached.add(expected[-1])
    assert {0, 1, 3} <= reached


def test_rivals_are_the_leaders_and_near_neighbours_each_from_its_own_side():
    plan = plan_of([f"bot-{number}" for number in range(16)], 2)
    boards = [played(plan, match, number) for match in range(len(plan.matches)) for number in range(2)]
    with Results(stored(Path("out"), plan, boards)) as results:
        fit = FolderFit(results)
    names, rivals = [row.name for row in fit.entries], rivals_of(fit)
    pair = fit.head_to_head(*names[:2])

    assert list(rivals[names[0]]) == names[1:12]
    assert list(rivals[names[11]]) == names[:11] + names[12:15]
    assert list(rivals[names[15]]) == names[12:15]
    assert rivals[names[0]][names[1]] == pair
    assert rivals[names[1]][names[0]] == HeadToHead(
        names[1], names[0], -pair.difference, -pair.high, -pair.low, 1 - pair.chance
    )


def test_the_leaderboard_plots_a_rating_without_an_interval():
    env = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
    add_filters(env)
    rows = [Standing(1, "<a>", 0.0, None, None), Standing(2, "new", None, None, None)]

    html = env.get_template("macros.html").module.leaderboard(rows, lambda row: None, lambda row: "house")

    assert html.count("<circle") == 1
    assert 'cx="50.0%"' in html
    assert "&lt;a&gt;" in html
    assert html.count(">house<") == 2
