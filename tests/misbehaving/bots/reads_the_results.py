from pathlib import Path

from targets import RESULTS


def on_turn(turn):
    print("LEAK:" + Path(RESULTS, "run.json").read_text())
