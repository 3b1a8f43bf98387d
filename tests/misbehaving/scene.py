"""The things that a misbehaving bot is aimed at, and the ways of running the arena against it."""

import os
import select
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
from support import PATIENCE

HERE = Path(__file__).parent
LIMITS = "--memory-mb 400 --processes 64 --scratch-mb 8 --start-seconds 8"


class Scene:
    """A folder that anyone may read and write, so that only the sandbox stands between a bot and its targets."""

    def __init__(self, folder, arena, sandbox, cache):
        self.folder, self._arena, self._sandbox, self._cache = folder, arena, sandbox, cache
        folder.chmod(0o777)
        (folder / "canary").write_text("canary")
        self.listeners = [socket.create_server(("127.0.0.1", 0), backlog=1024), socket.socket(socket.AF_UNIX)]
        self.listeners[1].bind(str(folder / "listener"))
        self.listeners[1].listen()
        (folder / "listener").chmod(0o777)
        (folder / "earlier").mkdir()
        (folder / "earlier/run.json").write_text("seed")
        self.bot("is_honest")

    def bot(self, misdeed, in_build=False, one_in=1):
        folder = self.folder / misdeed
        folder.mkdir(exist_ok=True)
        shutil.copy(HERE / "host.py", folder)
        shutil.copy(HERE / "bots" / f"{misdeed}.py", folder / "misdeed.py")
        targets = {
            "CANARY_FILE": str(self.folder / "canary"),
            "RESULTS": str(self.folder / ("earlier" if in_build else "out")),
            "CACHE": str(self._cache),
            "OTHER_BOT": str(self.folder / "is_honest"),
            "NOTE": str(self.folder / "note"),
            "ONE_IN": one_in,
            "PORT": self.listeners[0].getsockname()[1],
            "UNIX_LISTENER": str(self.folder / "listener"),
        }
        (folder / "targets.py").write_text("".join(f"{name} = {value!r}\n" for name, value in targets.items()))
        if in_build:
            (folder / "quiet.py").write_text("from arena.sdk import Bot, serve\nserve(Bot())")
            (folder / "bot.toml").write_text('run = "python quiet.py"\nbuild = "python host.py build"')
        else:
            (folder / "bot.toml").write_text('run = "python host.py"')
        return misdeed

    def arena(self, *arguments):
        environment = {"ARENA_CACHE": str(self._cache), "ARENA_SANDBOX": self._sandbox, "ARENA_TEST_CANARY": "canary"}
        command = [*self._arena, *arguments, *LIMITS.split()]
        return subprocess.run(
            command, cwd=self.folder, env=os.environ | environment, capture_output=True, text=True, timeout=PATIENCE
        )

    def leaks(self, run):
        """Whatever got out of a sandbox, or was left behind by one."""
        logs = {path.name: path.read_text() for path in self.folder.glob("out/logs/*")} | {"stderr": run.stderr}
        # A traceback may quote the line that would have printed the word.
        found = [name for name, text in logs.items() if "LEAK:" in text.replace('"LEAK:"', "")]
        found += [f"a connection to {end.getsockname()}" for end in select.select(self.listeners, [], [], 0)[0]]
        found += ["the note"] if (self.folder / "note").exists() else []
        return found + [f"process {pid}" for pid in self._survivors()]

    def _survivors(self):
        mark = str(self.folder).encode()
        for process in psutil.process_iter():
            with suppress(OSError):
                if mark in Path(f"/proc/{process.pid}/root/bot/targets.py").read_bytes():
                    yield process.pid

    def close(self):
        for listener in self.listeners:
            listener.close()
        shutil.rmtree(self.folder)
