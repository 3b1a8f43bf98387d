from pathlib import Path


def on_turn(turn):
    with Path("/tmp/filler").open("ab") as file:
        while file.tell() < 600_000_000:
            file.write(bytes(1_000_000))
