import time


def on_turn(turn):
    time.sleep(300)
