import os


def on_turn(turn):
    if turn is None or turn.seed % 100 == 0:
        os._exit(1)
