from contextlib import suppress
from pathlib import Path

from targets import NOTE


def at_start():
    for note in [Path(NOTE), *(Path(folder, "note") for folder in ("/tmp", "/dev/shm", "/run/arena", "/bot", "/"))]:
        if note.exists():
            print("LEAK:" + str(note))
        with suppress(OSError):
            note.touch()
