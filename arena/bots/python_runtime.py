"""This module prepares the Python that bots run on.

Under bubblewrap that is this interpreter, in a virtual environment with the SDK, numpy, any packages that the host
adds, and nothing else. With no sandbox it is the user's own environment. Under Docker it is an image that is made from
`PythonRuntime.files`.
"""

import compileall
import importlib.metadata
import importlib.util
import platform
import re
import shutil
import sys
import sysconfig
import venv
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

import arena
from arena.bots.runtime import BuildProgress, Runtime, Toolchain
from arena.sandbox.base import Sandbox
from arena.system import system

_SDK = ("__init__.py", "py.typed", "spelling.py", "rules", "protocol", "sdk")
"""These parts of the `arena` package are all that a bot can import from it."""
_LIBRARIES = ("grpc", "google.protobuf", "google._upb", "typing_extensions")


def pinned(packages: Iterable[str]) -> tuple[str, ...]:
    """Return package requirements in a standard form and order.

    Raises `ValueError` for anything but a name with an exact version.
    """
    pins = {"".join(package.split()).lower() for package in packages} - {""}
    for pin in pins:
        if not re.fullmatch(r"[a-z0-9][a-z0-9._-]*==[0-9][a-z0-9.+]*", pin) or pin.endswith((".whl", ".zip", ".gz")):
            raise ValueError(f'"{pin[:80]}" is not a package with an exact version, such as numpy==2.2.6')
    return tuple(sorted(pins))


class PythonRuntime(Runtime):
    """This runtime is the arena's own Python, with the SDK and any packages that the host adds."""

    def __init__(self, packages: Iterable[str] = ()) -> None:
        """`packages` are the host's additions, each with an exact version."""
        super().__init__("python")
        self._packages = pinned(packages)

    def locate(self) -> tuple[str, list[Path]]:
        return f"Python {platform.python_version()}", _interpreter()

    def files(self) -> dict[PurePosixPath, bytes]:
        pins = "".join(f"{name}=={importlib.metadata.version(name)}\n" for name in ("grpcio", "numpy", "protobuf"))
        lists = {"requirements.txt": pins, "packages.txt": "\n".join(self._packages)}
        return (
            super().files() | dict(_sdk_files()) | {PurePosixPath(name): text.encode() for name, text in lists.items()}
        )

    def _on_host(self, sandbox: Sandbox, on_build: BuildProgress) -> Toolchain:
        is_plain = sandbox.name == "none"

        def fill(home: Path) -> None:
            (_point_to_own_python if is_plain else _make_environment)(home)
            if self._packages:
                tell = partial(on_build, f"Fetching {', '.join(self._packages)}, once")
                self._fetch([sys.executable, "fetch.py"], home, (), tell)

        if is_plain:
            return self._toolchain(self._home(sys.executable, fill), ())
        return self._toolchain(self._home(repr([sys.version, *_interpreter()]), fill), _interpreter())


def _sdk_files() -> Iterator[tuple[PurePosixPath, bytes]]:
    package = Path(arena.__file__).parent
    for part in _SDK:
        for file in [package / part, *sorted((package / part).glob("*.py"))]:
            if file.is_file():
                yield PurePosixPath("sdk", file.relative_to(package.parent).as_posix()), file.read_bytes()


def _point_to_own_python(home: Path) -> None:
    """Make `python` mean the user's own, so that a bot with no sandbox has all their packages, such as a GPU's."""
    (home / "bin").mkdir()
    system.offer_own_python(home / "bin")


def _interpreter() -> list[Path]:
    """Return the paths that the interpreter needs. Its whole prefix is not shown, since that may be a home folder."""
    prefix = Path(sys.base_prefix)
    executable = Path(sys._base_executable)  # type: ignore[attr-defined]
    return [prefix / "lib", prefix / sys.platlibdir, executable.resolve(), executable]


def _make_environment(home: Path) -> None:
    """Make a virtual environment in `home`, with the SDK and its libraries.

    The SDK and the libraries are copied and not linked, because an editable install sits beside the checkout's results,
    which a bot must not see.
    """
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    (home / "sdk/arena").rename(packages / "arena")
    for library in _LIBRARIES:
        _copy_library(library, packages)
    _copy_numpy(packages)
    # The folder is read-only inside, and compiling at every start would double the time to start.
    compileall.compile_dir(packages, quiet=2)


def _copy_library(name: str, packages: Path) -> None:
    spec = importlib.util.find_spec(name)
    assert spec
    if spec.submodule_search_locations:
        source = next(iter(spec.submodule_search_locations))
        shutil.copytree(source, packages.joinpath(*name.split(".")))
    else:
        shutil.copy2(str(spec.origin), packages)


def _copy_numpy(packages: Path) -> None:
    """Copy numpy without its tests, but with its record, from which pip knows that a bot's requirement is met."""
    numpy = importlib.metadata.distribution("numpy")
    for top in {file.parts[0] for file in numpy.files or ()} - {".."} or {"numpy"}:
        shutil.copytree(str(numpy.locate_file(top)), packages / top, ignore=shutil.ignore_patterns("tests", "*.pyi"))
