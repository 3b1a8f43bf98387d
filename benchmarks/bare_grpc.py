"""The yardstick: one unary gRPC call for each decision, between two Python processes, with no game at all."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import grpc

CALLS_PER_DEAL = 56


def deals_per_second(deals: int = 150) -> float:
    """Its start-up is not counted."""
    with tempfile.TemporaryDirectory() as folder:
        address = f"unix:{folder}/bare.sock"
        server = subprocess.Popen([sys.executable, __file__, address])
        try:
            with grpc.insecure_channel(address) as channel:
                call: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary("/Bare/Decide")
                call(b"", timeout=30, wait_for_ready=True)
                began = time.perf_counter()
                for _ in range(deals * CALLS_PER_DEAL):
                    call(bytes(100), timeout=30)
                return deals / (time.perf_counter() - began)
        finally:
            server.kill()
            server.wait()


def _serve(address: str) -> None:
    handler: grpc.RpcMethodHandler[bytes, bytes] = grpc.unary_unary_rpc_method_handler(lambda request, _: b"\x08\x01")
    server = grpc.server(ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler("Bare", {"Decide": handler})])
    server.add_insecure_port(address)
    server.start()
    server.wait_for_termination()


if __name__ == "__main__":
    _serve(sys.argv[1])
