"""The files and the seed of a competition's final, whose boards nobody could choose or foresee.

The seed is the hash of three things: a secret, a plan that was fixed beforehand, and a public value drawn later.
docs/finals.md says why that is fair. `verify_final.py` checks it.
"""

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
    """A draw is a public event whose outcome nobody can foresee, such as a lottery."""

    source: str
    time: AwareDatetime


class FixedPlan(BaseModel):
    """A fixed plan is all that an organiser chooses for a final. It is kept as text, whose hash is published."""

    secret_hash: str
    draw: Draw | None
    run: Plan
    """This plan has no seed and no sandbox, since neither is known yet."""


class FinalFile(BaseModel):
    """The contents of final.json, which is published with a final's results: its secret, its draw and its table."""

    hash: str
    """This is the hash of the secret."""
    secret: str
    public_source: str
    public_value: Annotated[str, Field(max_length=MAX_VALUE_CHARACTERS)]
    marks: dict[str, Literal["filler", "disqualified", "out"]] = {}
    """These entries have no place in the table, each for the reason given."""
    left_out: dict[int, list[str]] = {}
    """For each stage that was counted again, numbered from 1, these disqualified entries' matches were left out."""
    standings: Annotated[list[dict[str, Any]], FailFast()]
    stages: Annotated[list[Annotated[list[dict[str, Any]], FailFast()]], FailFast()] = []
    """These are the tables of the stages, from the first. The list is empty if there is only one stage."""


class Rulings(NamedTuple):
    """Rulings are what the organisers have decided about a final's table. The fields are as in `FinalFile`."""

    marks: Mapping[str, str]
    left_out: Mapping[int, Sequence[str]]


def plain_value(public_value: str) -> str:
    """Return only a public value's letters and numbers, so that the way it is typed gives no choice of seeds."""
    return "".join(word.lstrip("0") or "0" for word in re.findall("[0-9]+|[a-z]+", public_value.lower()))


def is_legible(public_value: str) -> bool:
    """Return whether a public value is printable ASCII, with some letter or digit.

    Beyond ASCII, letters can be invisible or look like others, which would be a hidden choice of seeds.
    """
    return public_value.isascii() and public_value.isprintable() and bool(plain_value(public_value))


def final_seed(secret: str, plan_hash: str, public_value: str) -> str:
    """Return the seed from which a final's boards are dealt."""
    return hash_of("\n".join([secret, plan_hash, plain_value(public_value)]))


def seed_without_a_plan(secret: str, digests: Iterable[str], public_value: str) -> str:
    """Return the seed of a final that release 0.1 began, which has no fixed plan."""
    return hash_of("\n".join([secret, ",".join(sorted(digests)), public_value]))


def read_description(path: Path, model: type[M]) -> tuple[M, str]:
    """Return a JSON file's contents as `model`, and the hash of its text. Raises `ArenaError` if it is wrong."""
    try:
        text = read_json_text(path)
        return model.model_validate_json(text), hash_of(text)
    except ValidationError as error:
        raise ArenaError(f"{path.name}: {first_problem(error)}") from None
    except ValueError as error:
        raise ArenaError(f"{path.name}: {error}") from None


def rulings_of(folder: Path) -> Rulings | None:
    """Return the rulings that were published with a final, or None if the folder is not a published final."""
    if not (folder / FINAL_FILE).exists():
        return None
    final = read_description(folder / FINAL_FILE, FinalFile)[0]
    return Rulings(final.marks, final.left_out)


def final_files(final: FinalFile, fixed_plan: str) -> dict[str, bytes]:
    """Return the files to publish with a final's results, by name. A final from release 0.1 has no fixed plan."""
    files = {FINAL_FILE: json.dumps(final.model_dump(), indent=1), FIXED_PLAN_FILE: fixed_plan}
    return {name: text.encode() for name, text in files.items() if text}


@contextmanager
def unzipped(path: Path, within: Path | None = None) -> Iterator[Path]:
    """Unpack a zip of results into a temporary folder, under limits, since the zip may be a stranger's.

    Only the files that results have are taken, wherever in the zip they lie.
    """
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
