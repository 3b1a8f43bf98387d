"""Copies a bot's requirements.txt, and exits with 0 if it came from `pip freeze`.

Such a list has the arena, which is in no registry, and the libraries that the runtime already has for the SDK.
"""

import json
import re
import sys
from pathlib import Path

data = Path("requirements.txt").read_bytes()
# PowerShell saves a command's output as UTF-16.
text = data.decode(json.detect_encoding(data), "replace")
is_freeze = bool(re.search(r"(?im)solo.whist.arena|^grpcio==", text))
if is_freeze:
    text = re.sub(r"(?im)^(#.*solo.whist.arena.*\n-e .*|.*solo.whist.arena.*|(grpcio|numpy|protobuf)==.*)$", "", text)
Path(sys.argv[1]).write_text(text, "utf-8")
sys.exit(not is_freeze)
