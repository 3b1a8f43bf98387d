"""This module prepares runtimes. A runtime is one language's toolchain, with the pinned libraries of its kit.

A folder in `runtimes/` describes each runtime. On first use that folder is copied to the runtime's home in the cache,
where its libraries are fetched. Under Docker an image is made from the folder instead. docs/architecture.md says how to
add a language.
"""

import hashlib
import os
import shutil
import subprocess
import tomllib
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from textwrap import indent
from typing import NamedTuple

from arena.bots.bundled import LANGUAGES, shipped
from arena.bots.cache import cache_folder, lock, mark_used, open_up
from arena.bots.sources import folder_files
from arena.errors import HostError
from arena.sandbox.base import SYSTEM_PATH, Sandbox
from arena.sandbox.cleanup import CleanupTask
from arena.system import system

BuildProgress = Callable[[str, str], None]
"""This callback is given the title of a slow step, such as a build, and the latest line of that step's output."""

_HOME_IN_IMAGE = Path("/runtime")


class Toolchain(NamedTuple):
    """A toolchain is what a sandbox needs to use a runtime on this machine: variables, and folders or an image."""

    identity: str
    """This text changes whenever a build might come out differently, so cached builds are named by it."""
    environment: Mapping[str, str]
    folders: tuple[Path, ...] = ()
    image: str | None = None
    before_build: tuple[str, ...] = ()
    """This command runs before a bot's build on a system that has no shell to run before-build.sh."""


class Runtime:
    """A runtime is what a bot in one language needs in order to be built and run."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = Path(__file__).parent / "runtimes" / name
        self._description = tomllib.loads((self._folder / "runtime.toml").read_text("utf-8"))
        self.remedy: str = self._description.get("remedy", "")
        self.builds_if: str = self._description.get("builds_if", "")
        """A bot that has a file of this name gets a build step, even if its manifest has no `build`."""

    def locate(self) -> tuple[str, list[Path]]:
        """Return the version and the folders of the host's toolchain. Raises `HostError` if there is none."""
        try:
            found = subprocess.run(
                self._locator(), stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", cwd="/"
            )
        except OSError as error:
            raise HostError(f"the {self.name} runtime's toolchain cannot be run:\n    {error}\n{self.remedy}") from None
        if found.returncode:
            output = indent(found.stderr.strip() or f"exit status {found.returncode}", "    ")
            raise HostError(f"the {self.name} runtime's toolchain is missing or too old:\n{output}\n{self.remedy}")
        version, *folders = found.stdout.splitlines()
        return version, [Path(folder) for folder in folders if folder]

    def _locator(self) -> list[str]:
        """Return the command that prints the toolchain's version and then its folders."""
        if system.IS_UNIX:
            return ["/bin/sh", "-ec", self._description.get("locate", "echo")]
        if "without_shell" not in self._description:
            raise HostError(
                f"the {self.name} runtime cannot be used from Windows itself:\n"
                'Use WSL 2. Or build the bot by hand, and in bot.toml remove `build` and set runtime = "system".'
            )
        command = self._description["without_shell"].get("version", ["python", "--version"])
        return system.findable(command, self._folder, os.environ.get("PATH", ""))

    def toolchain(self, sandbox: Sandbox, on_build: BuildProgress) -> Toolchain:
        """Return the toolchain for a sandbox. On first use, this fetches the runtime's libraries or makes its image."""
        if sandbox.name != "docker":
            return self._on_host(sandbox, on_build)
        from arena.sandbox.docker_images import toolchain_image

        # Jobs that need the same image wait for one of them to make it.
        with lock(f"image-{self.name}"):
            image = toolchain_image(self.name, self.files(), partial(on_build, f"Making the {self.name} image"))
        return self._toolchain(_HOME_IN_IMAGE, ())._replace(identity=image, folders=(), image=image)

    def files(self) -> dict[PurePosixPath, bytes]:
        """Return the files that the runtime's home starts with, on the host or in an image, by their paths."""
        roots = {".": self._folder, "proto": shipped("proto")}
        if self.name in LANGUAGES:
            roots["kit"] = shipped("sample_bots") / self.name
        files = {}
        for prefix, root in roots.items():
            for file in folder_files(root):
                with file.open() as source:
                    files[prefix / file.path] = source.read()
        return files

    def _on_host(self, sandbox: Sandbox, on_build: BuildProgress) -> Toolchain:
        version, folders = self.locate()

        def fetch(home: Path) -> None:
            if system.IS_UNIX and (home / "fetch.sh").exists():
                tell = partial(on_build, f"Fetching the {self.name} runtime, once")
                self._fetch(["/bin/sh", "-eu", "fetch.sh"], home, folders, tell)

        return self._toolchain(self._home(repr([version, folders]), fetch), folders)

    def _toolchain(self, home: Path, folders: Sequence[Path]) -> Toolchain:
        environment = {"ARENA_RUNTIME": str(home), "ARENA_PROTO": str(home / "proto")}
        environment["PATH"] = _path([home, *folders], SYSTEM_PATH)
        for name, value in self._description.get("environment", {}).items():
            environment[name] = os.pathsep.join(_at_home([value] if isinstance(value, str) else value, home))
        before_build = _at_home(self._description.get("without_shell", {}).get("before_build", ()), home)
        return Toolchain(str(home), environment, (*folders, home), before_build=before_build)

    def _home(self, version: str, fill: Callable[[Path], None]) -> Path:
        """Return the runtime's folder in the cache. If the folder is new, write `files` there and call `fill` on it.

        Compilers' caches hold the folder's path, so it is made in place and not published from a draft. The file
        `.ready` marks it as complete.
        """
        files = self.files()
        digest = hashlib.sha256(repr([version, sorted(files.items())]).encode()).hexdigest()
        home = cache_folder("runtimes") / f"{self.name}-{digest[:16]}"
        with lock(home.name):
            if not (home / ".ready").exists():
                shutil.rmtree(home, ignore_errors=True)
                for path, content in files.items():
                    (home / path).parent.mkdir(parents=True, exist_ok=True)
                    (home / path).write_bytes(content)
                fill(home)
                open_up(home)
                (home / ".ready").touch()
        return mark_used(home)

    def _fetch(self, command: list[str], home: Path, folders: Sequence[Path], tell: Callable[[str], None]) -> None:
        """Run a command that fetches libraries into `home`. It is the arena's own, so it runs outside any sandbox."""
        tell("")
        environment = os.environ | {"ARENA_RUNTIME": str(home), "ARENA_PROTO": str(home / "proto")}
        environment["PATH"] = _path([home, *folders], os.environ.get("PATH", SYSTEM_PATH))
        last_lines: deque[str] = deque(maxlen=25)
        with system.start_group(
            command,
            cwd=home,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as fetching:
            assert fetching.stdout
            task = CleanupTask("group", str(fetching.pid))
            try:
                for line in fetching.stdout:
                    last_lines.append(line)
                    tell(line.strip())
                fetching.wait()
            finally:
                task.do()
        if fetching.returncode:
            raise HostError(
                f"the {self.name} runtime could not be fetched:\n{indent(''.join(last_lines), '    ')}"
                "This step needs the network. Mend the cause and run again."
            )


def _at_home(words: Sequence[str], home: Path) -> tuple[str, ...]:
    return tuple(word.replace("{runtime}", str(home)) for word in words)


def _path(folders: Sequence[Path], rest: str) -> str:
    return os.pathsep.join([*(str(folder / "bin") for folder in folders if not folder.is_file()), rest])
