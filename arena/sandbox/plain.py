"""This module is the back end `none`: ordinary processes with the user's own rights, metered but not confined."""

import os
import secrets
import shutil
from contextlib import ExitStack, suppress

import psutil

from arena.limits import Limits
from arena.sandbox.base import ONE_CORE, Process, Program, Sandbox, Usage
from arena.sandbox.cleanup import CleanupTask, undisturbed
from arena.sandbox.local import LocalProcess
from arena.sandbox.meters import TreeMeter
from arena.sandbox.output import Output
from arena.system import system


class Plain(Sandbox):
    """This back end runs a bot as an ordinary process, with no confinement."""

    name = "none"

    def problem(self) -> None:
        return None

    def start(self, program: Program, limits: Limits, output: Output) -> Process:
        with undisturbed(), ExitStack() as cleanup:
            return _PlainProcess(program, limits, output, cleanup)


class _PlainProcess(LocalProcess):
    def __init__(self, program: Program, limits: Limits, output: Output, cleanup: ExitStack) -> None:
        super().__init__(cleanup)
        home = system.SCRATCH / f"arena-{secrets.token_hex(8)}"
        cleanup.callback(CleanupTask("folder", str(home)).do)
        home.mkdir(mode=0o700)
        (home / "tmp").mkdir()
        # The bot runs in a copy, so that what an honest bot writes beside its code reaches no other process.
        shutil.copytree(program.folder, home / "bot", symlinks=True)
        self._address = system.new_address(home)
        scratch = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(home / "tmp"))
        environment = {**os.environ, **ONE_CORE, **program.environment, **scratch}
        # A child that detaches itself leaves the bot's group and its tree, but takes the environment along.
        mark = f"ARENA_BOT_{secrets.token_hex(8).upper()}"
        environment[mark] = "1"
        self._strays = CleanupTask("processes marked", mark)
        cleanup.callback(self._strays.cancel)
        if not program.uses_stdio:
            environment["ARENA_ADDRESS"] = self._address
        command = system.findable(program.command, home / "bot", environment.get("PATH", ""))
        self._spawn(command, environment, output, program.uses_stdio, home / "bot")
        self._meter = TreeMeter(limits, self._child.pid)
        self._cleanup = cleanup.pop_all()

    def address(self) -> str | None:
        return self._address if system.is_served(self._address) else None

    def usage(self) -> Usage:
        return self._meter.explained(self._meter.usage(), self.exit_status())

    def kill(self) -> None:
        self._meter.search()
        super().kill()
        for process in self._meter.processes:
            with suppress(psutil.Error):
                process.kill()

    def stop(self) -> None:
        self.kill()
        if system.IS_UNIX:
            self._strays.do()
        self._cleanup.close()
