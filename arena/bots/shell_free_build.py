"""What the script in build.py does, where there is no shell. It runs in a copy of the bot, and prints that as a tar."""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

from arena.system import system

if __name__ == "__main__":
    for command in json.loads(sys.argv[1]):
        found = system.findable(command, Path.cwd(), os.environ["PATH"])
        if status := subprocess.run(found, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode:
            sys.exit(status)
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|", dereference=True) as archive:
        archive.add(".")
