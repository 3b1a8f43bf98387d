"""A competition's final, whose boards nobody could choose or foresee, and which anyone can check."""

import dataclasses
import hashlib
import json
import shutil
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import isclose
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from arena.bots.sources import RESULTS_FILE
from arena.errors import ArenaError, InputError
from arena.limits import MB
from arena.toml_files import first_problem
from arena.tournament.standings import standings_of
from arena.tournament.store import PLAN_FILE, Results

FINAL_FILE = "final.json"
_LARGEST = {FINAL_FILE: 64 * MB, PLAN_FILE: 64 * MB, RESULTS_FILE: 65_536 * MB}
_MOST_COMPRESSION = 100


class Drawing(BaseModel):
    """How the seed was drawn."""

    hash: str
    secret: str
    public_source: str
    public_value: str


class _FinalFile(Drawing):
    standings: list[dict[str, Any]]


def hash_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def final_seed(secret: str, digests: Iterable[str], public_value: str) -> str:
    return hash_of("\n".join([secret, ",".join(sorted(digests)), public_value]))


def write_download(results: Results, drawing: Drawing, table: list[dict[str, Any]], target: Path) -> None:
    """A zip of a finished final, without the bots' logs and tracebacks."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        folder = Path(scratch, "final")
        results.copy_to(folder)
        with Results(folder) as copy:
            copy.forget_conduct()
        (folder / FINAL_FILE).write_text(json.dumps(drawing.model_dump() | {"standings": table}, indent=1))
        with zipfile.ZipFile(target, "w") as archive:
            for name in _LARGEST:
                archive.write(folder / name, f"final/{name}")


@contextmanager
def unzipped(path: Path) -> Iterator[Path]:
    """Only the files of results are taken, wherever in the zip they lie."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                for member in archive.infolist():
                    name = member.filename.replace("\\", "/").rpartition("/")[2]
                    if name not in _LARGEST:
                        continue
                    if member.file_size > min(_LARGEST[name], MB + _MOST_COMPRESSION * path.stat().st_size):
                        raise InputError(f"{member.filename} in {path} is too large to be results")
                    with archive.open(member) as source, Path(folder, name).open("xb") as target:
                        shutil.copyfileobj(source, target)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, FileExistsError) as error:
            raise ArenaError(f"{path} is not a zip of one run's results, or is damaged: {error}") from None
        if not Path(folder, PLAN_FILE).exists():
            raise InputError(f"{path} holds no results: it has no {PLAN_FILE}")
        yield Path(folder)


def verify_final(results: Results, published_hash: str | None) -> str:
    """Check what `verify_folder` does not, and return what the reader must still compare for themselves."""
    try:
        final = _FinalFile.model_validate_json((results.folder / FINAL_FILE).read_bytes())
    except FileNotFoundError:
        raise ArenaError(f"these results are not a final's: there is no {FINAL_FILE}") from None
    except ValidationError as error:
        raise ArenaError(f"{FINAL_FILE}: {first_problem(error)}") from None
    plan = results.plan
    if hash_of(final.secret) != final.hash:
        raise ArenaError("the secret does not have the hash that was published")
    if published_hash is not None and published_hash.strip().lower() != final.hash:
        raise ArenaError(f"this final's secret has the hash {final.hash}, which is not the one given")
    digests = [entry.digest for entry in plan.entries]
    if plan.seed != final_seed(final.secret, digests, final.public_value) or digests != sorted(digests):
        raise ArenaError("the seed does not follow from the secret, the entries and the public value")
    played = Counter(entry for table in plan.matches for entry in set(table))
    if len(played) != len(digests) or set(played.values()) != {4 * len(plan.matches) / len(digests)}:
        raise ArenaError("the entries do not all play equally often")
    rows = [dataclasses.asdict(row) for row in standings_of(results).standings]
    if len(rows) != len(final.standings):
        raise ArenaError("the published table does not have a row for each entry")
    for row, published in zip(rows, final.standings, strict=True):
        # Intervals are left out, since a later release may find a better way to make them.
        for key in ("name", "rank", "rating", "deals", "chips", "bid", "made", "faults"):
            ours, theirs = row[key], published.get(key)
            if not (isclose(ours, theirs, abs_tol=1e-4) if type(ours) is type(theirs) is float else ours == theirs):
                raise ArenaError(f'the published table has {theirs} as the {key} of "{row["name"]}", and not {ours}')
    lines = [f"The seed follows from the entries and from a secret whose hash is {final.hash}."]
    lines += ["Compare that with the hash that was published before the deadline."] if published_hash is None else []
    lines += [f'It also took "{final.public_value}" as: {final.public_source}'] if final.public_source else []
    return "\n".join(lines)
