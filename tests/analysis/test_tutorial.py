import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support import ROOT, run_arena

from arena.tournament import Run

pytestmark = pytest.mark.slow

PAGE = (ROOT / "docs/tutorial.md").read_text()
SHORT = {"match": "--deals=8", "review": "--deals=2", "compare": "--deals=8", "tune": "--deals=4 --trials=1"}


def follow(is_short):
    """Does what the page says. Returns each command that has a result, with that result."""
    Path("sample_bots").symlink_to(ROOT / "sample_bots")
    results = []
    for language, text in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language in ("python", "toml"):
            Path("mine", "bot.py" if language == "python" else "bot.toml").write_text(text)
        for line in text.splitlines() if language == "sh" else ():
            program, command, *arguments = shlex.split(line, comments=True)
            if program == "cp":
                subprocess.run(["bash", "-c", line], check=True)
            elif command in SHORT:
                options = [
                    *(SHORT[command].split() if is_short else ()),
                    *(() if command == "review" else ["--seed=1"]),
                ]
                results.append((command, json.loads(run_arena(command, *arguments, *options, "--format=json").stdout)))
            elif is_short and "--minutes" in arguments:
                run_arena(command, *arguments[: arguments.index("--minutes")], "--deals=8")
            elif program == "arena" and command != "play":
                run_arena(command, *arguments)
    return results


def test_every_command_works():
    assert [command for command, _ in follow(is_short=True)] == "match review compare compare tune compare".split()
    assert Run("club").verify() == 8


@pytest.mark.matrix
def test_the_first_advice_wins_a_comparison_and_the_last_bot_beats_steady():
    _, (_, review), (_, hasty), (_, changed), _, (_, final) = follow(is_short=False)

    assert review["habits"][0]["habit"].endswith("where the coach bids solo")
    assert (hasty["verdict"], changed["verdict"]) == ("worse", "better")
    assert (final["verdict"], final["old"]) == ("better", "steady")
