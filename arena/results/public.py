"""The form of a run's results that anyone may have: every move, and nothing that a team wrote."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.files import read_json_text
from arena.results.plan import Kind
from arena.results.store import PLAN_FILE, Results, write_description


@contextmanager
def public_copy(results: Results, descriptions: Mapping[str, bytes], within: Path | None = None) -> Iterator[Results]:
    """A copy of the results as they stand, in a temporary folder, with no code, logs, notes, tracebacks or paths.

    The seed would give away the boards to come, so a run that can go on has its played boards' keys in its place.
    `descriptions` are further files for the folder, by name.
    """
    with TemporaryDirectory(dir=within) as scratch:
        folder = Path(scratch, "results")
        results.copy_to(folder)
        description = json.loads(read_json_text(folder / PLAN_FILE)) | {"published": True}
        with Results(folder) as copy:
            copy.forget_sources()
            copy.forget_what_is_private()
            if copy.plan.keys is None and (copy.plan.kind is Kind.LEAGUE or copy.unplayed()):
                copy.add_keys()
                description["seed"] = ""
        for entry in description.get("entries", ()):
            entry |= {"source": "", "parameters": ""}
        write_description(folder, description)
        for name, content in descriptions.items():
            (folder / name).write_bytes(content)
        with Results(folder) as copy:
            yield copy


def write_zip(public: Results, target: Path, folder_name: str) -> None:
    """Pack a `public_copy`, as one folder of that name."""
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(public.folder.iterdir()):
            archive.write(path, f"{folder_name}/{path.name}")
