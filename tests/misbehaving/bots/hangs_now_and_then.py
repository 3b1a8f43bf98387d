import time


def on_turn(turn):
    if turn is None or turn.seed % 100 == 0:
        time.sleep(300)
