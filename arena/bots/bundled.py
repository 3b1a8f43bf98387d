"""The bots and starter kits that ship with the arena."""

from pathlib import Path

import arena

BUNDLED = ("random", "steady", "expert", "learned")
HOUSE_BOT = "steady"
LANGUAGES = ("python", "javascript", "go", "rust", "java", "cpp", "c", "perl")


def shipped(name: str) -> Path:
    """`sample_bots`, `proto` or `docs`: inside the package when it came from a wheel, and beside it in a checkout."""
    package = Path(arena.__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
