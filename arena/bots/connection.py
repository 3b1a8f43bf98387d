"""Calls to a running bot."""

from abc import ABC, abstractmethod
from time import monotonic
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from arena.bots.failures import BotFailure, FaultKind
from arena.errors import HostError
from arena.protocol import MAX_ERROR_CHARACTERS, MAX_REPLY_BYTES, SERVICE
from arena.protocol import bot_pb2 as pb

METHODS = tuple(pb.DESCRIPTOR.services_by_name["BotService"].methods_by_name)

_CHANNEL_OPTIONS = (
    # Some servers refuse the authority that gRPC makes up for a Unix socket.
    ("grpc.default_authority", "localhost"),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    # A descriptor's number, and so the address, comes round again for the next process.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 100),
    ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
    # Bandwidth probes are of no use here, and some servers hang up on a client that sends many.
    ("grpc.http2.bdp_probe", 0),
)


class Connection(ABC):
    @abstractmethod
    def call(self, method: str, request: bytes, seconds: float) -> Any:
        """The response message. Raises `BotFailure`.

        The caller keeps the clock, and ends a call with `close`. `seconds` is a last resort, for when that fails.
        """

    @abstractmethod
    def close(self) -> None:
        """May be called from another thread, and more than once."""


class GrpcConnection(Connection):
    def __init__(self, address: str) -> None:
        self._channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
        self._methods: dict[str, Any] = {name: self._channel.unary_unary(f"/{SERVICE}/{name}") for name in METHODS}

    def call(self, method: str, request: bytes, seconds: float) -> Any:
        deadline = monotonic() + seconds
        try:
            # A socket exists a moment before anything listens on it.
            reply = self._methods[method](request, timeout=seconds, wait_for_ready=method == "Hello")
            return getattr(pb, f"{method}Response").FromString(reply)
        except DecodeError:
            raise BotFailure(FaultKind.MALFORMED, f"sent a reply that is not a {method}Response") from None
        except TypeError:
            raise BotFailure(FaultKind.MALFORMED, "ended the call without a reply") from None
        except ValueError:
            raise BotFailure(FaultKind.CRASH, "closed its connection") from None
        except grpc.RpcError as error:
            # The time decides, not the status: a bot can send any status that it likes.
            if monotonic() >= deadline:
                raise HostError("the referee was held up for too long to keep the clock") from None
            raise _failure(error.code(), (error.details() or "")[-MAX_ERROR_CHARACTERS:]) from None

    def close(self) -> None:
        self._channel.close()


def _failure(code: grpc.StatusCode, details: str) -> BotFailure:
    if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
        return BotFailure(FaultKind.CRASH, "closed its connection")
    if code is grpc.StatusCode.RESOURCE_EXHAUSTED:
        return BotFailure(FaultKind.MALFORMED, "sent a reply that is too large", details)
    return BotFailure(FaultKind.ERROR, f"answered with the gRPC status {code.name}", details)
