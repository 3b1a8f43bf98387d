"""Getting hold of the bot that a script would serve."""

import sys
from contextlib import ExitStack, chdir
from os import PathLike
from pathlib import Path
from typing import NoReturn
from unittest.mock import patch

from arena.bots.bundled import BUNDLED, shipped
from arena.bots.manifest import read_manifest
from arena.errors import InputError
from arena.sdk import Bot
from arena.spelling import unknown


class _Served(BaseException):
    """Not an `Exception`, which the script might catch."""


def load(bot: str | PathLike[str]) -> Bot:
    """A new instance of a bundled bot, or of the one in a .py file or a folder. Its code is not confined."""
    script = _script(bot).resolve()

    def serve(served: Bot) -> NoReturn:
        raise _Served(served)

    with ExitStack() as undo:
        undo.enter_context(chdir(script.parent))
        undo.enter_context(patch("arena.sdk.serve", serve))
        undo.enter_context(patch("sys.path", [str(script.parent), *sys.path]))
        undo.callback(_forget_modules, script.parent, set(sys.modules))
        try:
            exec(compile(script.read_bytes(), script, "exec"), {"__name__": "__main__", "__file__": str(script)})
        except _Served as served:
            instance: Bot = served.args[0]
            return instance
    raise InputError(f"{script} does not call serve()")


def _script(bot: str | PathLike[str]) -> Path:
    path = shipped("sample_bots") / bot if bot in BUNDLED else Path(bot)
    if path.is_dir():
        scripts = [path / word for word in read_manifest(path, str(bot)).run if word.endswith(".py")]
        if not scripts:
            raise InputError(f"{bot} does not run a Python script, so it cannot be played in process")
        return scripts[0]
    if not path.is_file():
        raise InputError(unknown("bot", str(bot), BUNDLED))
    return path


def _forget_modules(folder: Path, before: set[str]) -> None:
    """Two versions of a bot have modules of the same names."""
    for name in sys.modules.keys() - before:
        file, top = Path(getattr(sys.modules[name], "__file__", None) or ""), name.partition(".")[0]
        if file == folder / f"{top}.py" or (file.is_relative_to(folder / top) and top != "arena"):
            del sys.modules[name]
