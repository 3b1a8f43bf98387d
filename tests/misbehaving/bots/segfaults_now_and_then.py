import ctypes


def on_turn(turn):
    if turn is None or turn.seed % 100 == 0:
        ctypes.string_at(0)
