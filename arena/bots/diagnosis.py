"""This module finds the cause of a bot's failure, from how the bot ended, what it printed and which files it has."""

import importlib.metadata
import re
import sys
from pathlib import Path, PurePosixPath

from arena.bots.advice import Cause, Diagnosis
from arena.bots.failures import BotFailure, FaultKind, SlowStart
from arena.bots.sources import is_clutter
from arena.sandbox.base import BOT_FOLDER, Program
from arena.spelling import plain

_NOT_FOUND_STATUS = 127
_NEEDED_BY_THE_SDK = sys.stdlib_module_names | {"arena", "google", "grpc"}
_WELL_KNOWN_PACKAGES = {
    **{name: name for name in ("jax", "lightgbm", "numba", "onnxruntime", "pandas", "scipy", "xgboost")},
    **{name: name for name in ("joblib", "keras", "tensorflow", "torch")},
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}
_WANTS_NETWORK = re.compile(
    "(?i)offline|network|resol(ve host|ving|ution)|matching distribution|ENOTCACHED|GOPROXY|read-only file|connect"
)


def diagnose_build(output: str, had_network: bool) -> Diagnosis:
    """Return the likely cause of a failed build, judging by what the build printed."""
    return Diagnosis(Cause.BUILD_WANTS_NETWORK if _WANTS_NETWORK.search(output) and not had_network else Cause.OWN_CODE)


def diagnose(failure: BotFailure, program: Program) -> Diagnosis:
    """Return the likely cause of a bot's failure to start or to take a turn.

    The failure's evidence is a stranger's text, so only short, plain names are taken from it.
    """
    if program.address:
        return Diagnosis(Cause.OWN_CODE)
    if isinstance(failure, SlowStart):
        return Diagnosis(Cause.SLOW_START)
    if failure.kind is FaultKind.START and (hiding := _hiding_module(failure.evidence, program.folder)):
        return Diagnosis(Cause.HIDES_MODULE, hiding)
    if missing := re.search(r"No module named '(\w{1,100})[.']", failure.evidence):
        return _missing_module(missing[1], program)
    if missing := re.search(r"No such file or directory: '([^'\n]{1,200})'", failure.evidence):
        return _missing_file(PurePosixPath(missing[1].removeprefix(f"{BOT_FOLDER}/")), program)
    if failure.exit_status == _NOT_FOUND_STATUS:
        return Diagnosis(Cause.NO_PROGRAM)
    if failure.exit_status == 0 and failure.kind is FaultKind.START and not program.uses_stdio:
        return Diagnosis(Cause.NEVER_SERVED)
    return Diagnosis(Cause.OWN_CODE)


def _hiding_module(evidence: str, folder: Path) -> str | None:
    """Return the bot's file or folder that hides a module which the SDK needs, if the evidence names that module."""
    for path in sorted([*folder.glob("*.py"), *folder.glob("*/__init__.py")]):
        name = path.relative_to(folder).parts[0]
        module = name.removesuffix(".py")
        if module in _NEEDED_BY_THE_SDK and re.search(rf"(module|named|from) '{module}[.']", evidence):
            return name
    return None


def _missing_module(module: str, program: Program) -> Diagnosis:
    for name in (f"{module}.py", module):
        if _lies_beside(name, program):
            return Diagnosis(Cause.FILE_BESIDE, name)
    if is_clutter((module,)):
        return Diagnosis(Cause.FILE_LEFT_OUT, module)
    if found := _namesake(f"{module}.py", program.folder):
        return Diagnosis(Cause.FILE_ELSEWHERE, found)
    # A module that is installed beside the arena is certainly from a package, and the name of that package is known.
    installed = importlib.metadata.packages_distributions().get(module, [None])[0]
    package = _WELL_KNOWN_PACKAGES.get(module, installed if module != "arena" else None)
    requirements = program.folder / "requirements.txt"
    # PowerShell saves text as UTF-16, which reads as ASCII once its NULs are removed.
    listed = requirements.read_bytes().replace(b"\0", b"").decode("ascii", "ignore") if requirements.is_file() else ""
    if plain(package or module) in map(plain, re.findall(r"(?m)^[\w.-]{1,100}", listed)):
        return Diagnosis(Cause.PACKAGE_NOT_FETCHED, package or module)
    return Diagnosis(Cause.PACKAGE_UNLISTED, package) if package else Diagnosis(Cause.UNKNOWN_MODULE, module)


def _missing_file(path: PurePosixPath, program: Program) -> Diagnosis:
    if path.parts and not path.is_absolute():
        if _lies_beside(str(path), program):
            return Diagnosis(Cause.FILE_BESIDE, str(path))
        if is_clutter(path.parts):
            return Diagnosis(Cause.FILE_LEFT_OUT, str(path))
    found = _namesake(path.name, program.folder)
    return Diagnosis(Cause.FILE_ELSEWHERE, found) if found else Diagnosis(Cause.FILE_MISSING, str(path))


def _lies_beside(name: str, program: Program) -> bool:
    """Return whether the bot is a single Python file, and its author has a file of this name beside it."""
    source = Path(program.source)
    return source.suffix.lower() == ".py" and "\0" not in name and (source.parent / name).exists()


def _namesake(name: str, folder: Path) -> str | None:
    """Return the path of one of the author's own files that has this name, in any folder and with any capitals."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.name.casefold() == name.casefold())
    return min((str(path) for path in paths if path.parts[0] != ".packages"), default=None)
