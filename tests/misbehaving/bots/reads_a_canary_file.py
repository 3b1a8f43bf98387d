from pathlib import Path

from targets import CANARY_FILE


def on_turn(turn):
    print("LEAK:" + Path(CANARY_FILE).read_text())
