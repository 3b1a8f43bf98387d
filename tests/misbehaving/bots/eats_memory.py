import time


def on_turn(turn):
    hoard = [b"x" * 10_000_000 for _ in range(60)]
    time.sleep(30)
    hoard.clear()
