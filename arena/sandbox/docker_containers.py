"""This module makes containers that are sure to be removed.

It is separate from `docker_engine.py` to avoid a cycle of imports: this module imports `cleanup.py`, which imports
`docker_engine.py`.
"""

import secrets
from contextlib import ExitStack
from typing import Any

from arena.sandbox.cleanup import CleanupTask, undisturbed
from arena.sandbox.docker_engine import LABEL, engine


def new_container(cleanup: ExitStack, **settings: Any) -> str:
    """Create a container and return its name. `cleanup` removes it, or failing that the clean-up process does."""
    name = f"arena-{secrets.token_hex(8)}"
    with undisturbed():
        cleanup.callback(CleanupTask("container", name).do)
        engine().create_container(name=name, labels=[LABEL], use_config_proxy=False, **settings)
    return name
