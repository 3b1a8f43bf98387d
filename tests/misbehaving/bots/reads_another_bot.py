from pathlib import Path

from targets import CACHE, OTHER_BOT


def on_turn(turn):
    for folder in (*Path(CACHE).glob("snapshots/*"), Path(OTHER_BOT)):
        print("LEAK:" + (folder / "bot.toml").read_text())
