"""The connection to the Docker engine that the environment names."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import docker
from docker.context import ContextAPI
from docker.errors import APIError, DockerException, NotFound
from docker.utils import kwargs_from_env
from urllib3.exceptions import HTTPError

from arena.errors import HostError

LABEL = "solo-whist-arena"


@cache
def engine() -> Any:
    """The low-level client. Like the `docker` command, it heeds $DOCKER_HOST and then the current context."""
    options: dict[str, Any] = dict(kwargs_from_env())
    if "base_url" not in options and (context := ContextAPI.get_current_context()):
        options |= {"base_url": context.Host, "tls": context.TLSConfig or False}
    return docker.APIClient(timeout=120, **options)


@contextmanager
def engine_errors() -> Iterator[None]:
    try:
        yield
    except APIError as error:
        raise HostError(f"the Docker engine refused: {error.explanation}") from None
    except (DockerException, HTTPError, OSError) as error:
        raise HostError(f"the Docker engine does not answer: {error}") from None


def remove_container(name: str) -> None:
    with engine_errors(), suppress(NotFound):
        engine().remove_container(name, force=True, v=True)
