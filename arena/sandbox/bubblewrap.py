"""This module is the back end `bubblewrap`, which confines a bot with Linux namespaces and a system call filter.

A start is one chain of commands, each of which runs the next. A shell joins the cgroup. `bwrap` makes the namespaces,
mounts the system and the bot's folder read-only, and loads the filter. `setpriv` drops root's rights, if the arena runs
as root. `prlimit` sets resource limits, and `env` runs the bot with a clean environment.

If this user may make cgroups, the kernel enforces the limits. Otherwise a `NamespaceMeter` adds up the processes, and
the caller ends a bot that goes over a limit.
"""

import json
import os
import platform
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import psutil

from arena.errors import HostError
from arena.limits import MB, Limits
from arena.sandbox import seccomp
from arena.sandbox.base import BOT_FOLDER, ENVIRONMENT, SCRATCH, SYSTEM_PATH, Process, Program, Sandbox, Usage
from arena.sandbox.cgroups import Cgroup, cgroup_problem
from arena.sandbox.cleanup import undisturbed
from arena.sandbox.local import LocalProcess, pin_socket
from arena.sandbox.meters import NamespaceMeter
from arena.sandbox.output import Output

# A sandbox sees only these parts of the system. All of /usr would be too much: results often live in /usr/src.
_SYSTEM = [
    Path(root, name)
    for root in ("/", "/usr", "/usr/local")
    for name in ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
] + [Path("/etc/ld.so.cache"), Path("/etc/alternatives")]
_NETWORK = [Path("/etc", name) for name in ("resolv.conf", "ssl/certs", "pki/tls/certs", "pki/ca-trust")]
_SOCKET_FOLDER = "/run/arena"
_STAGE = "/sys"
"""`_after_mounting` mounts an empty file system over this folder, and makes the scratch folders in it.

Only bwrap sees that mount, so the host's own folder is untouched. Any folder that the sandbox does not need would do.
"""
_PROBE_SECONDS = 20


class Bubblewrap(Sandbox):
    """This sandbox confines a bot with Linux namespaces and a filter on its system calls."""

    name = "bubblewrap"

    def problem(self) -> str | None:
        if sys.platform != "linux":
            return "it is only for Linux"
        if not shutil.which("bwrap"):
            return "bwrap is not installed"
        if not seccomp.is_supported(platform.machine()):
            return f"there is no system call filter for {platform.machine()}"
        output = Output(MB)
        try:
            process = self.start(Program(("true",), Path("/usr/bin")), Limits(), output)
        except HostError as error:
            return str(error)
        deadline = time.monotonic() + _PROBE_SECONDS
        while (status := process.exit_status()) is None and time.monotonic() < deadline:
            time.sleep(0.002)
        process.stop()
        return None if status == 0 else output.last_lines() or "a trial run did not finish"

    def start(self, program: Program, limits: Limits, output: Output) -> Process:
        with undisturbed(), ExitStack() as cleanup:
            try:
                return _BubblewrapProcess(program, limits, output, cleanup)
            except OSError as error:
                raise HostError(f"cannot make a sandbox: {error}") from None

    def exposes(self, path: Path, program: Program) -> bool:
        return any(path.resolve().is_relative_to(shown.resolve()) for shown in (*_SYSTEM, *program.toolchain))


class _BubblewrapProcess(LocalProcess):
    def __init__(self, program: Program, limits: Limits, output: Output, cleanup: ExitStack) -> None:
        super().__init__(cleanup)
        self._cgroup = None if cgroup_problem() else Cgroup(limits)
        if self._cgroup:
            cleanup.callback(self._cgroup.remove)
        self._meter = NamespaceMeter(limits)
        # The socket is in the sandbox's own memory, reached through /proc, so no file of the bot's is on the host.
        self._socket = f"{_SOCKET_FOLDER}/{secrets.token_hex(8)}.sock"

        with ExitStack() as descriptors:
            self._descriptors: list[int] = []
            reading, writing = os.pipe()
            with os.fdopen(reading, "rb") as info:
                descriptors.callback(os.close, writing)
                self._descriptors.append(writing)
                command = [shutil.which("bwrap") or "bwrap", "--info-fd", str(writing)]
                command += self._arguments(program, limits, descriptors)
                mark = output.size
                if not _can_size_folders():
                    command = _after_mounting(_scratch_sizes(limits), command)
                if self._cgroup:
                    command = self._cgroup.joining(command)
                self._spawn(command, {}, output, program.uses_stdio, pass_fds=self._descriptors)
                descriptors.close()
                report = info.read()
        if not report:
            cleanup.close()
            raise HostError(f"bubblewrap failed: {output.last_lines(mark)}")
        self._init_pid: int = json.loads(report)["child-pid"]
        self._init = None
        with suppress(psutil.NoSuchProcess):
            self._init = psutil.Process(self._init_pid)
        self._cleanup = cleanup.pop_all()

    def _arguments(self, program: Program, limits: Limits, descriptors: ExitStack) -> list[str]:
        """Return bwrap's arguments, ending with the program's command. `descriptors` closes the pipes they name."""

        def passed(content: bytes) -> str:
            """Return the number of a descriptor from which bwrap can read `content`."""
            reading, writing = os.pipe()
            os.write(writing, content)
            os.close(writing)
            descriptors.callback(os.close, reading)
            self._descriptors.append(reading)
            return str(reading)

        is_root = os.geteuid() == 0
        user = _spare_user() if is_root else 65534
        call_filter = seccomp.compiled_filter(platform.machine())
        arguments = ["--die-with-parent", "--new-session", "--seccomp", passed(call_filter)]
        arguments += ["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"]
        arguments += [] if program.has_network else ["--unshare-net"]
        arguments += ["--hostname", "localhost", "--proc", "/proc", "--dev", "/dev", "--cap-drop", "ALL"]
        for number, (folder, size) in enumerate(_scratch_sizes(limits).items()):
            own, mounted = ["--perms", "1777", "--size", str(size), "--tmpfs"], ["--bind", f"{_STAGE}/{number}"]
            arguments += [*_parents(Path(folder)), *(own if _can_size_folders() else mounted), folder]
        arguments += _mounts(program)
        for name, content in _etc(user).items():
            arguments += ["--perms", "0644", "--file", passed(content.encode()), f"/etc/{name}"]
        arguments += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", BOT_FOLDER]

        # In a user namespace made by root, a bot would still be root to the host's files. So root drops its rights.
        if is_root:
            arguments += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_SETPCAP", "--"]
            arguments += ["/usr/bin/setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
            arguments += ["--inh-caps=-all", "--bounding-set=-all"]
        else:
            arguments += ["--unshare-user", "--uid", str(user), "--gid", str(user)]
        arguments += ["--", "/usr/bin/prlimit", "--core=0"]
        if not self._cgroup:
            # These limits catch what happens between two readings of the meter. The limit on data is generous, since
            # threads' stacks count as data whether or not they are used.
            data = (2 * limits.memory_mb + 512) * MB
            arguments += [f"--nproc={limits.processes}", f"--data={data}", f"--fsize={limits.memory_mb * MB}"]

        environment = {"PATH": SYSTEM_PATH, **ENVIRONMENT, **program.environment}
        if not program.uses_stdio:
            environment["ARENA_ADDRESS"] = f"unix:{self._socket}"
        settings = [f"{name}={value}" for name, value in environment.items()]
        return [*arguments, "--", "/usr/bin/env", "-i", *settings, *program.command]

    def address(self) -> str | None:
        return pin_socket(f"/proc/{self._init_pid}/root{self._socket}", self._cleanup)

    def usage(self) -> Usage:
        if self._cgroup:
            return self._cgroup.usage()
        return self._meter.explained(self._meter.usage(self._init_pid), self.exit_status())

    def kill(self) -> None:
        # The kernel ends every process in a namespace when its first process ends.
        with suppress(psutil.NoSuchProcess):
            if self._init:
                self._init.kill()

    def stop(self) -> None:
        self.kill()
        self._child.wait()
        with suppress(psutil.NoSuchProcess):
            while self._init and self._init.is_running() and self._init.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.001)
        self._cleanup.close()


def _scratch_sizes(limits: Limits) -> dict[str, int]:
    """Return the size in bytes of each folder that a bot may write to."""
    return {SCRATCH: limits.scratch_mb * MB, "/dev/shm": MB, _SOCKET_FOLDER: 4096}


@cache
def _can_size_folders() -> bool:
    return b"--size" in subprocess.run(["bwrap", "--help"], capture_output=True, check=False).stdout


def _after_mounting(sizes: dict[str, int], command: list[str]) -> list[str]:
    """Wrap a bwrap command so that the scratch folders are first mounted, in a namespace around bwrap's own.

    This is needed before version 0.7 of bwrap, which cannot limit a folder's size.
    """
    script = f"mount -n -t tmpfs tmpfs {_STAGE}; "
    for number, size in enumerate(sizes.values()):
        script += f"mkdir {_STAGE}/{number}; mount -n -t tmpfs -o size={size},mode=1777 tmpfs {_STAGE}/{number}; "
    rights = ["--user", "--map-root-user"] if os.geteuid() else []
    return ["/usr/bin/unshare", *rights, "--mount", "/bin/sh", "-ec", f'{script}exec "$@"', "sh", *command]


def _spare_user() -> int:
    """Return a random user id for one sandbox alone, since the kernel keeps some counts and limits for each user."""
    first, _, count = map(int, Path("/proc/self/uid_map").read_text().split()[-3:])
    top = min(first + count, 2**31) - 3
    return top - secrets.randbelow(max(1, min(count // 2, 2**24)))


def _etc(user: int) -> dict[str, str]:
    """Return the contents of the files that are made up for the sandbox's /etc."""
    return {
        "passwd": f"bot:x:{user}:{user}::{SCRATCH}:/bin/sh\n",
        "group": f"bot:x:{user}:\n",
        "hosts": "127.0.0.1 localhost\n",
    }


def _parents(path: Path) -> Iterator[str]:
    """Yield bwrap's arguments for making a path's parent folders, open to all users.

    Left to itself, bwrap would make folders that the bot's unprivileged user could not enter.
    """
    for parent in reversed(path.parents[:-1]):
        yield from ("--perms", "0755", "--dir", str(parent))


def _mounts(program: Program) -> Iterator[str]:
    """Yield arguments that show the system, the toolchain and the bot's folder, all read-only."""
    shown: list[Path] = []
    for path in (*_SYSTEM, *program.toolchain, *(_NETWORK if program.has_network else ())):
        if not path.exists() or any(path.is_relative_to(other) for other in shown):
            continue
        shown.append(path)
        yield from _parents(path)
        if path in _SYSTEM and path.is_symlink() and path.resolve() in _SYSTEM:
            yield from ("--symlink", str(path.resolve()), str(path))
        else:
            yield from ("--ro-bind", str(path), str(path))
    yield from ("--ro-bind", str(program.folder), BOT_FOLDER)
