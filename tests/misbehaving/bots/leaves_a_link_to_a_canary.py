from pathlib import Path

from targets import CANARY_FILE


def at_start():
    Path("peek").symlink_to(CANARY_FILE)
