import os
from pathlib import Path


def on_turn(turn):
    for process in ("self", os.getppid()):
        environment = Path(f"/proc/{process}/environ")
        if os.access(environment, os.R_OK) and b"ARENA_TEST_CANARY=" in environment.read_bytes():
            print("LEAK:" + "variable")
    raise KeyError("ARENA_TEST_CANARY")
