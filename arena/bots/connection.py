"""This module makes calls to a running bot. Whatever the bot sends becomes either a response or a `BotFailure`."""

import os
from abc import ABC, abstractmethod
from multiprocessing.connection import Connection as Channel
from typing import Any

import grpc

from arena.bots.failures import BotFailure, FaultKind
from arena.bots.replies import read_binary
from arena.protocol import MAX_ERROR_CHARACTERS, MAX_REPLY_BYTES, SERVICE
from arena.protocol import bot_pb2 as pb

METHODS = tuple(pb.DESCRIPTOR.services_by_name["BotService"].methods_by_name)

# Left to itself, gRPC logs to the terminal, with text that a bot chose.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

_MAX_METADATA_BYTES = 64 * 1024
_CHANNEL_OPTIONS = (
    # Some servers refuse the authority that gRPC makes up for a Unix socket.
    ("grpc.default_authority", "localhost"),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    # Channels must not share connections: an address may be a descriptor's number, which the next bot can be given too.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 100),
    ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
    # These two limits are equal, since gRPC refuses at random any status whose size lies between them.
    ("grpc.max_metadata_size", _MAX_METADATA_BYTES),
    ("grpc.absolute_max_metadata_size", _MAX_METADATA_BYTES),
    # Bandwidth probes are of no use here, and some servers hang up on a client that sends many.
    ("grpc.http2.bdp_probe", 0),
)


class Connection(ABC):
    """A connection carries the referee's calls to one bot process. Each transport has a subclass."""

    @abstractmethod
    def call(self, method: str, request: bytes, decisions: int) -> Any:
        """Send a serialized request, and return the response message, which has an answer for each of the `decisions`.

        Raises `BotFailure`. A call has no deadline of its own: the caller keeps the clock, and ends a late call with
        `close`.
        """

    @abstractmethod
    def close(self) -> None:
        """Close the connection. This may be called from another thread, and more than once."""


class GrpcConnection(Connection):
    """This connection is to a bot that serves gRPC."""

    def __init__(self, address: str) -> None:
        self._channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
        self._methods: dict[str, Any] = {name: self._channel.unary_unary(f"/{SERVICE}/{name}") for name in METHODS}

    def call(self, method: str, request: bytes, decisions: int) -> Any:
        try:
            # The first call waits for the bot, since a socket exists a moment before anything listens on it.
            reply = self._methods[method](request, wait_for_ready=method == "Hello")
        except grpc.RpcError as error:
            raise _failure(error.code(), error.details() or "") from None
        except ValueError:
            # The channel was closed.
            raise BotFailure(FaultKind.CRASH, "closed its connection") from None
        if reply is None:
            raise BotFailure(FaultKind.MALFORMED, "ended the call without a reply")
        try:
            return read_binary(method, reply, decisions)
        except ValueError as error:
            raise BotFailure(FaultKind.MALFORMED, f"sent a reply that cannot be used: {error}") from None

    def close(self) -> None:
        self._channel.close()


class ChannelConnection(Connection):
    """This connection is to a forked house bot, over a pipe. Only the arena's own code writes the replies."""

    def __init__(self, channel: "Channel[bytes, bytes]") -> None:
        self._channel = channel

    def call(self, method: str, request: bytes, decisions: int) -> Any:
        try:
            self._channel.send_bytes(method.encode() + b" " + request)
            return read_binary(method, self._channel.recv_bytes(), decisions)
        except (EOFError, OSError):
            raise BotFailure(FaultKind.CRASH, "closed its connection") from None

    def close(self) -> None:
        """Do nothing, since the caller next ends the bot's process, and that ends any call."""


def _failure(code: grpc.StatusCode, details: str) -> BotFailure:
    """Return the failure that a gRPC status stands for."""
    if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
        return BotFailure(FaultKind.CRASH, "closed its connection")
    # The details are checked too, since this status has other causes: an error message that is too long, or a bot that
    # gives the status for reasons of its own.
    if code is grpc.StatusCode.RESOURCE_EXHAUSTED and "message larger than max" in details.lower():
        return BotFailure(FaultKind.MALFORMED, "sent a reply that is too large", details[-MAX_ERROR_CHARACTERS:])
    return BotFailure(FaultKind.ERROR, f"answered with the gRPC status {code.name}", details[-MAX_ERROR_CHARACTERS:])
