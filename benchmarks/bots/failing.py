"""Segfaults when asked to bid, and sends 100 MB when asked to play."""

import ctypes

from arena.sdk import Bot, serve
from arena.sdk.service import Service


def fail(service: Service, method: str, *_: object) -> bytes:
    return ctypes.string_at(0) if method == "bid" else bytes(100 * 1024 * 1024)


Service._decide = fail  # type: ignore[assignment]
serve(Bot())
