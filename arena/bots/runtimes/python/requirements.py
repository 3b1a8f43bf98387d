"""Runs before a Python bot's build, and installs what its requirements.txt lists and the runtime lacks."""

import json
import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

if not Path("requirements.txt").exists():
    sys.exit()
data = Path("requirements.txt").read_bytes()
# PowerShell's > writes UTF-16.
text = data.decode(json.detect_encoding(data), "replace")
# pip freeze also lists the arena, and pins libraries that the runtime has in versions of its own.
is_freeze = bool(re.search(r"(?im)solo.whist.arena|^grpcio==", text))
if is_freeze:
    text = re.sub(r"(?im)^(#.*solo.whist.arena.*\n-e .*|.*solo.whist.arena.*|(grpcio|numpy|protobuf)==.*)$", "", text)
Path(".requirements.txt").write_text(text, "utf-8")

# The runtime has no pip of its own.
builder, tools = venv.EnvBuilder(with_pip=True, symlinks=os.name == "posix"), tempfile.mkdtemp()
builder.create(tools)
install = [builder.ensure_directories(tools).env_exe, "-P", "-m", "pip", "--python", sys.executable, "install"]
install += ["--disable-pip-version-check", "--no-cache-dir", "--requirement", ".requirements.txt"]

trial = subprocess.run([*install, "--quiet", "--no-index", "--dry-run", "--report", "-"], capture_output=True)
has_network = bool(os.environ.get("ARENA_BUILD_NETWORK"))
if b'"install": []' in trial.stdout:
    sys.exit()
if is_freeze and not has_network:
    print("requirements.txt came from pip freeze. With no network, the bot has only the runtime's packages.")
    Path(".lacks-packages").touch()
else:
    sys.exit(subprocess.run([*install, "--target", ".packages", *([] if has_network else ["--no-index"])]).returncode)
