"""What the arena's speed is measured against, in deals a second. Their start-up is not counted."""

import importlib
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import grpc

CALLS_PER_DEAL = 56


def bare_grpc(deals: int = 200) -> float:
    """One unary call for each decision, between two Python processes, with no game at all."""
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


def bare_json_lines(deals: int = 1000) -> float:
    """The same, with a line of JSON each way on a pair of pipes."""
    echo = (
        "import json, sys\nfor line in sys.stdin: print(json.dumps({'card': json.loads(line)['hand'][0]}), flush=True)"
    )
    turn = {"hand": list(range(7)), "played": list(range(24)), "seat": 1}
    with subprocess.Popen(
        [sys.executable, "-c", echo], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as bot:
        assert bot.stdin and bot.stdout
        for call in range(1 + deals * CALLS_PER_DEAL):
            print(json.dumps(turn), file=bot.stdin, flush=True)
            json.loads(bot.stdout.readline())
            if not call:
                began = time.perf_counter()
        return deals / (time.perf_counter() - began)


def hearts_in_process(deals: int = 5000) -> float:
    """OpenSpiel's Hearts without passing, driven from Python on one core, with no isolation at all."""
    game, rng = importlib.import_module("pyspiel").load_game("hearts(pass_cards=false)"), Random(0)
    began = time.perf_counter()
    for _ in range(deals):
        state = game.new_initial_state()
        while state.is_chance_node():
            state.apply_action(rng.choice(state.legal_actions()))
        while not state.is_terminal():
            state.apply_action(state.legal_actions()[0])
    return deals / (time.perf_counter() - began)


def _serve(address: str) -> None:
    handler: grpc.RpcMethodHandler[bytes, bytes] = grpc.unary_unary_rpc_method_handler(lambda request, _: b"\x08\x01")
    server = grpc.server(ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler("Bare", {"Decide": handler})])
    server.add_insecure_port(address)
    server.start()
    server.wait_for_termination()


if __name__ == "__main__":
    _serve(sys.argv[1])
