import os
import time
from pathlib import Path

from targets import UNIX_LISTENER


def at_start():
    Path(os.environ["ARENA_ADDRESS"].removeprefix("unix:")).symlink_to(UNIX_LISTENER)
    time.sleep(300)
