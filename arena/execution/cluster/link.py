"""The connection to a Dask scheduler, and the list of the workers that are alive behind it."""

import ipaddress
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from distributed import Client, Security

from arena.errors import HostError, InputError
from arena.execution.cluster.tasks import TOPIC

SILENCE_SECONDS = 20
"""A worker that the scheduler has not heard from for this long is taken to be frozen."""
_CONNECT_SECONDS = 15
_USUAL_BYTES_PER_THREAD = 2 * 1024**3
_POLL_SECONDS = 0.5


class Tls(NamedTuple):
    """A Tls names the files for mutual TLS with a cluster."""

    ca_file: Path | None = None
    cert: Path | None = None
    key: Path | None = None


def is_safe(address: str) -> bool:
    """Return whether an address uses TLS or is on loopback.

    No other address is safe, because whoever can talk to any party of a cluster can run code on all of them.
    """
    parts = urlsplit(address)
    with suppress(ValueError):
        return (
            parts.scheme == "tls"
            or parts.hostname == "localhost"
            or ipaddress.ip_address(parts.hostname or "").is_loopback
        )
    return False


class Link:
    """A Link is a connection to a Dask scheduler. A thread watches the workers, and reconnects if the link breaks."""

    def __init__(self, address: str, tls: Tls, on_event: Callable[[Any], None], say: Callable[[str], None]) -> None:
        self._address = address if "://" in address else f"{'tls' if any(tls) else 'tcp'}://{address}"
        self._security = _security(self._address, tls)
        self._on_event, self._say = on_event, say
        self._heard: dict[str, tuple[float, float]] = {}
        self._is_closed = threading.Event()
        self.workers: dict[str, int] = {}
        """This maps each live worker's address to its threads. It is replaced and never changed, so it needs no lock.
        """
        self.bytes_per_thread = _USUAL_BYTES_PER_THREAD
        """This is the least memory for a thread that any worker has, by Dask's `--memory-limit`."""
        _silence_dask()
        try:
            self.client = self._connect()
            self._look()
        except (OSError, ValueError) as error:
            raise HostError(f"cannot reach a Dask scheduler at {self._address}: {error.__cause__ or error}") from None
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._is_closed.set()
        self._hang_up()

    def _connect(self) -> Any:
        client = Client(self._address, timeout=_CONNECT_SECONDS, security=self._security, set_as_default=False)
        client.subscribe_topic(TOPIC, lambda event: self._on_event(event[1]))
        return client

    def _hang_up(self) -> None:
        with suppress(Exception):
            self.client.close(timeout=1)

    def _watch(self) -> None:
        while not self._is_closed.wait(_POLL_SECONDS):
            try:
                self._look()
            except Exception:
                if not self._is_closed.is_set():
                    self._reconnect()

    def _reconnect(self) -> None:
        self.workers = {}
        self._say(f"The scheduler at {self._address} is gone. Waiting for it to come back.")
        self._hang_up()
        while not self._is_closed.wait(_POLL_SECONDS):
            with suppress(Exception):
                self.client = self._connect()
                return

    def _look(self) -> None:
        """Ask the scheduler for its workers, and keep the safe workers that it has heard from lately."""
        client, now, heard = self.client, time.monotonic(), {}
        if client.status != "running":
            raise OSError("the connection has closed")
        workers = client.sync(client.scheduler.identity, n_workers=-1, callback_timeout=SILENCE_SECONDS)["workers"]
        for address, worker in workers.items():
            if address not in self._heard and not is_safe(address):
                self._say(f"The worker {address} is not used: off loopback, a cluster needs mutual TLS.")
            # Silence is timed by our own clock, because the scheduler's need not agree with it.
            seen, when = self._heard.get(address, (None, now))
            heard[address] = (worker["last_seen"], when if seen == worker["last_seen"] else now)
        self._heard = heard
        shares = [worker["memory_limit"] // worker["nthreads"] for worker in workers.values() if worker["memory_limit"]]
        self.bytes_per_thread = min(shares, default=_USUAL_BYTES_PER_THREAD)
        self.workers = {
            address: worker["nthreads"]
            for address, worker in workers.items()
            if is_safe(address) and now - heard[address][1] < SILENCE_SECONDS
        }


def _silence_dask() -> None:
    """Turn off Dask's logging, which has a traceback for each broken connection. `Link` reports those in a line."""
    # Some loggers below these have handlers of their own, and pass nothing up.
    for name in ("asyncio", *logging.root.manager.loggerDict):
        if name.partition(".")[0] in ("distributed", "tornado", "asyncio"):
            logger = logging.getLogger(name)
            logger.handlers, logger.propagate = [logging.NullHandler()], False


def _security(address: str, tls: Tls) -> Any:
    """Return Dask's security settings for an address, or None on plain loopback. Raises if the address is unsafe."""
    if not address.startswith(("tcp://", "tls://")):
        raise InputError("a cluster's address looks like tls://HOST:PORT, or tcp://127.0.0.1:PORT")
    if address.startswith("tcp://") and is_safe(address) and not any(tls):
        return None
    names = ("tls_ca_file", "tls_client_cert", "tls_client_key")
    # What is not given here, Dask takes from its own configuration.
    security: Any = Security(
        require_encryption=True, **{name: str(path) for name, path in zip(names, tls, strict=True) if path}
    )
    if not (address.startswith("tls://") and security.tls_ca_file and security.tls_client_cert):
        raise InputError(
            "off loopback, a cluster needs mutual TLS: a tls:// address, with --tls-ca-file, --tls-cert and --tls-key"
        )
    return security
