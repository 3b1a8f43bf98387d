"""A competition's final, whose boards nobody could choose or foresee. docs/competitions.md says how that holds."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import AwareDatetime, BaseModel, FailFast, Field, ValidationError

from arena.bots.sources import RESULTS_FILE
from arena.bots.zips import ZIP_ERRORS, unzip_named
from arena.errors import ArenaError, InputError
from arena.files import MAX_JSON_BYTES, read_json_text
from arena.limits import MB
from arena.results.plan import Plan
from arena.results.store import PLAN_FILE
from arena.sandbox.capped import run_capped
from arena.text import hash_of
from arena.toml_files import first_problem

FINAL_FILE = "final.json"
FIXED_PLAN_FILE = "plan.json"
MAX_VALUE_CHARACTERS = 200
_LARGEST = dict.fromkeys((FINAL_FILE, FIXED_PLAN_FILE, PLAN_FILE), MAX_JSON_BYTES) | {RESULTS_FILE: 65_536 * MB}
_MOST_COMPRESSION = 100

M = TypeVar("M", bound=BaseModel)


class Draw(BaseModel):
    """Something public that nobody can foresee, such as a lottery."""

    source: str
    time: AwareDatetime


class FixedPlan(BaseModel):
    """All that an organiser chooses for a final. It is kept as text, and the hash of that text is published."""

    secret_hash: str
    draw: Draw | None
    run: Plan
    """With no seed and no sandbox."""


class FinalFile(BaseModel):
    """What is published with a final's results."""

    hash: str
    """Of the secret."""
    secret: str
    public_source: str
    public_value: Annotated[str, Field(max_length=MAX_VALUE_CHARACTERS)]
    marks: dict[str, Literal["filler", "disqualified", "out"]] = {}
    """The entries that have no place in the table."""
    left_out: dict[int, list[str]] = {}
    """For any stage that was counted again, from 1: the disqualified entries whose matches were left out of it."""
    standings: Annotated[list[dict[str, Any]], FailFast()]
    stages: Annotated[list[Annotated[list[dict[str, Any]], FailFast()]], FailFast()] = []
    """The table of each stage, from the first. Empty if there is only one."""


class Rulings(NamedTuple):
    """What the organisers have decided about a final's table. The fields are those of `FinalFile`."""

    marks: Mapping[str, str]
    left_out: Mapping[int, Sequence[str]]


def plain_value(public_value: str) -> str:
    """Only its letters and its numbers, so that the way in which it is typed gives no choice of seeds."""
    return "".join(word.lstrip("0") or "0" for word in re.findall("[0-9]+|[a-z]+", public_value.lower()))


def is_legible(public_value: str) -> bool:
    """Beyond ASCII, letters can be invisible or look like others, which would be a hidden choice of seeds."""
    return public_value.isascii() and public_value.isprintable() and bool(plain_value(public_value))


def final_seed(secret: str, plan_hash: str, public_value: str) -> str:
    return hash_of("\n".join([secret, plan_hash, plain_value(public_value)]))


def seed_without_a_plan(secret: str, digests: Iterable[str], public_value: str) -> str:
    """Of the finals that release 0.1 began, which have no fixed plan."""
    return hash_of("\n".join([secret, ",".join(sorted(digests)), public_value]))


def read_description(path: Path, model: type[M]) -> tuple[M, str]:
    """A file's contents, and their hash."""
    try:
        text = read_json_text(path)
        return model.model_validate_json(text), hash_of(text)
    except ValidationError as error:
        raise ArenaError(f"{path.name}: {first_problem(error)}") from None
    except ValueError as error:
        raise ArenaError(f"{path.name}: {error}") from None


def rulings_of(folder: Path) -> Rulings | None:
    """The rulings that were published with a final. Other results have none."""
    if not (folder / FINAL_FILE).exists():
        return None
    final = read_description(folder / FINAL_FILE, FinalFile)[0]
    return Rulings(final.marks, final.left_out)


def final_files(final: FinalFile, fixed_plan: str) -> dict[str, bytes]:
    """The files that are published with a final's results, by name. One that release 0.1 began has no fixed plan."""
    files = {FINAL_FILE: json.dumps(final.model_dump(), indent=1), FIXED_PLAN_FILE: fixed_plan}
    return {name: text.encode() for name, text in files.items() if text}


@contextmanager
def unzipped(path: Path, within: Path | None = None) -> Iterator[Path]:
    """Only the files of results are taken, wherever in the zip they lie. They go in a temporary folder."""
    with tempfile.TemporaryDirectory(dir=within) as folder:
        try:
            most = MB + _MOST_COMPRESSION * path.stat().st_size
            largest = {name: min(size, most) for name, size in _LARGEST.items()}
            run_capped(partial(unzip_named, path, Path(folder), largest), max(largest.values()) / MB)
        except (*ZIP_ERRORS, ValueError, FileExistsError) as error:
            raise ArenaError(f"{path} is not a zip of one run's results, or is damaged: {error}") from None
        if not Path(folder, PLAN_FILE).exists():
            raise InputError(f"{path} holds no results: it has no {PLAN_FILE}")
        yield Path(folder)
