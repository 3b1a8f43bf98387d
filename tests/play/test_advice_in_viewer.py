import json

from playwright.sync_api import expect
from staged import plan_of, played, stored

from arena.report.html.folder import write_report
from arena.report.html.replays import Advice, board_data
from arena.results.store import Results

MARKUP = "<img src=x>"


def test_a_coachs_moves_are_marked_and_shown_before_and_after_but_only_to_their_seat(browser, tmp_path):
    plan = plan_of("wxyz", 1)
    board = played(plan, 0, 0, ["solo"] * 4)
    north = board.layout.deal(0, plan.rules).hand(0)
    card = next(str(card) for card in north if card != board.deals[0].moves[4])
    advice = {0: {0: Advice(MARKUP, "open_misere", None), 4: Advice("expert", card, 6)}}
    data = board_data(board, "wxyz", plan.rules, advice)
    assert data["rotations"][0]["advice"]["0"] == {"coach": MARKUP, "move": "open_misère", "loss": None}
    assert "advice" not in data["rotations"][1]
    with Results(stored(tmp_path / "out", plan, [board])) as results:
        report = write_report(results).parent
    (report / "replays/0.js").write_text(f"arenaReplays([{json.dumps(data)}]);")

    with browser.new_page() as page:
        page.goto((report / "replays.html").as_uri())
        expect(page.locator(".advice")).to_have_text(f"North is next. {MARKUP} would call open misère.")
        expect(page.locator(".log .advised")).to_have_count(2)

        page.goto(f"{(report / 'replays.html').as_uri()}#move=4")
        expect(page.locator(".advice")).to_contain_text("In this deal, that does 6 chips better.")
        expect(page.locator(".hand .advised")).to_have_attribute("data-card", card)
        page.keyboard.press("ArrowRight")
        expect(page.locator(".advice")).to_contain_text("expert would have played")

        page.keyboard.press("e")
        expect(page.locator(".advice, .advised")).to_have_count(0)
        page.keyboard.press("n")
        expect(page.locator(".log .advised")).to_have_count(2)
