"""Making containers that are sure to be removed."""

import secrets
from contextlib import ExitStack
from typing import Any

from arena.sandbox.cleanup import CleanupTask, undisturbed
from arena.sandbox.docker_engine import LABEL, engine


def new_container(cleanup: ExitStack, **settings: Any) -> str:
    """Returns its name. It is removed by `cleanup`, or failing that by the clean-up process."""
    name = f"arena-{secrets.token_hex(8)}"
    with undisturbed():
        cleanup.callback(CleanupTask("container", name).do)
        engine().create_container(name=name, labels=[LABEL], use_config_proxy=False, **settings)
    return name
