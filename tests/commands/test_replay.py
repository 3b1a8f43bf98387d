from support import error_of, export_of, run_arena, write_bot


def test_a_deal_is_shown_with_every_card_and_note(finished_run):
    line = next(line for line in export_of(finished_run.folder) if line.get("notes") and len(line["play"]) == 52)
    where = [f"--{key}={line[key]}" for key in ("match", "board", "rotation")]
    output = run_arena("replay", finished_run.folder, *where).stdout

    tricks = [text.split()[2:9:2] for text in output.splitlines() if "won by" in text]
    assert [card for trick in tricks for card in trick] == line["play"]
    assert repr(line["notes"][0]["text"]) in output
    assert f"Contract: {line['contract']}" in output


def test_a_recorded_turn_is_put_to_a_bot_again_with_its_seed():
    methods = """
    def bid(self, turn):
        print("holding", len(turn.hand))
        turn.note = f"{turn.seed} {turn.deal_id}"
        return turn.rng.choice(turn.legal)
    """
    bot = write_bot("mine.py", methods)
    run_arena("match", bot, bot, bot, bot, "--deals=8", "--out=out")
    run = run_arena("replay", "out", "--board=1", "--rotation=2", "--move=0", "--ask", bot)
    then, now = run.stdout.splitlines()[-2:]

    assert then.partition("chose ")[2] == now.partition("chooses ")[2] != ""
    assert "mine| holding 13" in run.stderr
    broken = write_bot("broken.py", "def bid(self, turn):\n    1 / 0")
    assert "ZeroDivisionError" in run_arena("replay", "out", "--move=0", "--ask", broken, status=1).stdout


def test_a_deal_that_is_not_there_is_answered_with_those_that_are(finished_run):
    assert "boards 0 to 19" in error_of("replay", finished_run.folder, "--board=20")
    assert "has moves 0 to" in error_of("replay", finished_run.folder, "--move=200")
