"""This module copies a starter kit, for an author to begin a bot from."""

import json
import re
import shutil
from pathlib import Path

from arena.bots.bundled import shipped
from arena.bots.manifest import clean_name
from arena.bots.sources import MANIFEST_NAME, folder_files
from arena.errors import InputError

_SEARCHES = {"rust": ("examples/search.rs", "src/main.rs"), "cpp": ("examples/search.cpp", "strategy.cpp")}
"""For each language that has a search example, these are the example's file and the file that it replaces."""
_LANGUAGES_OF = {"learned": ["python"], "search": list(_SEARCHES)}


def make_kit(folder: Path, language: str, example: str | None = None) -> None:
    """Copy a language's starter kit to a new or empty folder, and name the bot after that folder.

    `example` may be `learned` or `search`, which then takes the place of the kit's simple strategy.
    """
    if example and language not in _LANGUAGES_OF[example]:
        raise InputError(f"--{example} is for --language {' or '.join(_LANGUAGES_OF[example])}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists; name a new or empty folder")
    try:
        name = clean_name(folder.resolve().name)
    except ValueError as error:
        raise InputError(f"the bot is named after its folder, and {error}") from None
    for file in folder_files(shipped("sample_bots") / ("learned" if example == "learned" else language)):
        (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
        with file.open() as source, (folder / file.path).open("wb") as target:
            shutil.copyfileobj(source, target)
    if example == "search":
        search, strategy = _SEARCHES[language]
        (folder / search).replace(folder / strategy)
    if language != "python":
        # This copy is for building by hand. The arena's own builds find the same file through $ARENA_PROTO.
        shutil.copytree(shipped("proto") / "arena", folder / "proto/arena")
    manifest = folder / MANIFEST_NAME
    line = f"name = {json.dumps(name, ensure_ascii=False)}"
    manifest.write_text(re.sub(r"(?m)^name = .*", lambda _: line, manifest.read_text("utf-8")), "utf-8")
