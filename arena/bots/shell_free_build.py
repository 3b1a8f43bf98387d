"""This program does the work of the shell script in build.py, on a system that has no shell.

It is started in a copy of the bot's folder, runs the commands that its argument lists as JSON, and prints the folder as
a tar.
"""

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
