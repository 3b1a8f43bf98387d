"""The connection to the Docker engine that the environment names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import docker
from docker.context import ContextAPI
from docker.credentials.errors import StoreError
from docker.errors import APIError, NotFound
from docker.utils import kwargs_from_env
from urllib3.exceptions import HTTPError

from arena.errors import ArenaError, HostError

LABEL = "solo-whist-arena"


class NoEngine(HostError):
    """Nothing answers at its address."""


class ImageFailure(Exception):
    """Its text is the end of the engine's output."""


@cache
def engine() -> Any:
    """Like the `docker` command, this client heeds $DOCKER_HOST, $DOCKER_CONTEXT, then the current context."""
    options: dict[str, Any] = dict(kwargs_from_env())
    if "base_url" not in options:
        name = os.environ.get("DOCKER_CONTEXT") or None
        if context := ContextAPI.get_context(name):
            options |= {"base_url": context.Host, "tls": context.TLSConfig or False}
        elif name:
            raise HostError(f'DOCKER_CONTEXT names "{name}", and there is no such context')
    return docker.APIClient(timeout=120, **options)


@contextmanager
def engine_errors() -> Iterator[None]:
    """The client raises errors of many kinds beside its own, and so does an engine that answers oddly."""
    try:
        yield
    except (ArenaError, ImageFailure):
        raise
    except APIError as error:
        raise HostError(f"the Docker engine refused: {error.explanation}") from None
    except StoreError as error:
        raise HostError(f'{error}. Mend "credsStore" or "credHelpers" in Docker\'s config.json, or remove it') from None
    except Exception as error:
        if "Permission denied" in str(error):
            raise HostError("this user may not use the engine's socket") from None
        if isinstance(error.__cause__ or error, HTTPError | OSError):
            raise NoEngine(f"the Docker engine does not answer: {error}") from None
        raise HostError(f"the Docker client failed: {type(error).__name__}: {error}") from None


def remove_container(name: str) -> None:
    with engine_errors(), suppress(NotFound):
        engine().remove_container(name, force=True, v=True)
