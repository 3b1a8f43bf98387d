"""No bot meets a board twice."""

import psutil
from support import SOLO_BIDDER, against_bidders, block_of, running, write_bot

from arena.referee.block import play_block

SIGNS_ITS_MOVES = (
    SOLO_BIDDER
    + """
def play(self, turn):
    turn.note = f"{TOKEN} {turn.seat} {FOUND}"
    return turn.legal[0]
"""
)
LEAVES_NOTES = """
TOKEN = os.urandom(8).hex()
PLACES = ["note", os.environ["TMPDIR"] + "/note"]
FOUND = any(map(os.path.exists, PLACES))
for place in PLACES:
    try:
        open(place, "w").close()
    except OSError:
        pass
"""


def test_each_rotation_has_fresh_processes_that_find_nothing_from_the_last():
    bot = write_bot("diarist.py", SIGNS_ITS_MOVES, LEAVES_NOTES)
    played = play_block(block_of(dict.fromkeys("abcd", bot), boards=12))

    for board in played.boards:
        signatures = {tuple(note.split()) for deal in board.deals for _, note in deal.notes}
        assert len(signatures) == len({token for token, _, _ in signatures}) == 16
        assert {found for _, _, found in signatures} == {"False"}


def test_one_rotations_processes_are_gone_before_the_next_begins():
    generations = []

    def look(deals):
        bots = {each.pid for each in running("./marked.py", psutil.Process()) if each.name().startswith("python")}
        if bots not in generations:
            generations.append(bots)

    play_block(block_of(against_bidders(write_bot("marked.py", SOLO_BIDDER)), boards=1), look)

    assert [len(bots) for bots in generations] == [1, 1, 1, 1]
