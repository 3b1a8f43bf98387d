"""The Python that bots run on: this interpreter, with the SDK and what the SDK needs, and no other package."""

import compileall
import hashlib
import importlib.metadata
import importlib.util
import shutil
import sys
import sysconfig
import venv
from functools import cache
from pathlib import Path

import arena
from arena.bots.cache import cache_folder, draft, publish
from arena.sandbox.base import Program, Sandbox
from arena.sandbox.bubblewrap import SYSTEM_PATH

RUNTIMES = ("python",)

_SDK = ("__init__.py", "py.typed", "spelling.py", "rules", "protocol", "sdk")
_LIBRARIES = ("grpc", "google.protobuf", "google._upb", "typing_extensions")


def program_for(command: tuple[str, ...], folder: Path, sandbox: Sandbox) -> Program:
    environment = {"PYTHONUNBUFFERED": "1", "PYTHONHASHSEED": "0"}
    if sandbox.name == "none":
        program = sys.executable if command[0] in ("python", "python3") else command[0]
        return Program((program, *command[1:]), folder, environment)
    home = _environment()
    environment["PATH"] = f"{home / 'bin'}:{SYSTEM_PATH}"
    return Program(command, folder, environment, (*_interpreter(), home))


def _interpreter() -> list[Path]:
    """Only these parts of its prefix, which may be a whole home folder."""
    prefix = Path(sys.base_prefix)
    executable = Path(sys._base_executable)  # type: ignore[attr-defined]
    return [prefix / "lib", prefix / sys.platlibdir, executable.resolve(), executable]


@cache
def _environment() -> Path:
    """A copy, because an editable install sits beside the checkout's results."""
    package = Path(arena.__file__).parent
    sources = sorted(
        file for part in _SDK for file in [package / part, *(package / part).glob("*.py")] if file.is_file()
    )
    identity = [sys.version, *_interpreter(), *map(importlib.metadata.version, ("grpcio", "protobuf"))]
    digest = hashlib.sha256(repr(identity).encode() + b"".join(file.read_bytes() for file in sources))
    home = cache_folder("runtimes") / f"python-{digest.hexdigest()[:16]}"
    if not home.exists():
        with draft() as folder:
            venv.create(folder, symlinks=True)
            packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
            for file in sources:
                target = packages / file.relative_to(package.parent)
                target.parent.mkdir(exist_ok=True)
                shutil.copyfile(file, target)
            for library in _LIBRARIES:
                _copy_library(library, packages)
            # The folder is read-only inside, and compiling at every start would double the time to start.
            compileall.compile_dir(packages, quiet=2, stripdir=str(folder), prependdir=str(home))
            publish(folder, home)
    return home


def _copy_library(name: str, packages: Path) -> None:
    spec = importlib.util.find_spec(name)
    assert spec
    if spec.submodule_search_locations:
        source = next(iter(spec.submodule_search_locations))
        shutil.copytree(source, packages.joinpath(*name.split(".")))
    else:
        shutil.copy2(str(spec.origin), packages)
