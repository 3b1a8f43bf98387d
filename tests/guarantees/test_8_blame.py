"""Nothing that a bot sends or does is the host's failure. tests/fuzz and tests/misbehaving have more."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import grpc
import psutil
import pytest
from support import ARENA, LIGHT_BIDDER, folder_of, is_alive, light_bidder, rows_of, run_arena, wait_for_line, write_bot

from arena.bots.connection import GrpcConnection
from arena.bots.failures import BotFailure
from arena.bots.snapshot import take_snapshot
from arena.errors import InputError
from arena.protocol import SERVICE


@contextmanager
def connected_to(handle):
    methods = dict.fromkeys(("Hello", "Play", "Report"), grpc.unary_unary_rpc_method_handler(handle))
    server = grpc.server(ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler(SERVICE, methods)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    with closing(GrpcConnection(f"127.0.0.1:{port}")) as connection:
        yield connection
    server.stop(None).wait()


def compressed(context, size):
    context.set_compression(grpc.Compression.Gzip)
    return bytes(size)


GRPC_MISDEEDS = {
    "a long message": (lambda context: context.abort(grpc.StatusCode.UNKNOWN, "x" * 12_000), "error"),
    "a longer message": (lambda context: context.abort(grpc.StatusCode.UNKNOWN, "x" * 100_000), "error"),
    "its own exhaustion": (lambda context: context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "no room"), "error"),
    "a false deadline": (lambda context: context.abort(grpc.StatusCode.DEADLINE_EXCEEDED, "late"), "error"),
    "too much": (lambda context: bytes(4_200_000), "malformed"),
    "too much, compressed": (lambda context: compressed(context, 4_200_000), "malformed"),
    "a flood": (lambda context: b"\n\0" * 1_000_000, "malformed"),
    "garbage": (lambda context: b"\xff" * 9, "malformed"),
}


@pytest.mark.parametrize(("misdeed", "kind"), GRPC_MISDEEDS.values(), ids=GRPC_MISDEEDS)
def test_over_grpc_a_misdeed_is_the_same_fault_each_time_in_any_call(misdeed, kind):
    kinds = set()
    with connected_to(lambda request, context: misdeed(context)) as connection:
        for method, decisions in [("Hello", 0), ("Play", 1), ("Report", 0)] * 4:
            with pytest.raises(BotFailure) as failure:
                connection.call(method, b"", decisions)
            kinds.add(failure.value.kind)

    assert kinds == {kind}


def test_a_bot_cannot_end_a_run_with_a_report_that_protobuf_cannot_read():
    code = LIGHT_BIDDER.replace('{"protocolVersion": 1}', '{"protocolVersion": 1, "wantsReports": True}')
    code = code.replace("    print(", '    reply = {"\\ud800": 1} if name == "report" else reply\n    print(')
    bot = folder_of({"bot.toml": 'run = "python -S bot.py"\nprotocol = "jsonl"', "bot.py": code})
    run = run_arena("match", bot, *[light_bidder()] * 3, "--deals=4", "--format=json")

    assert {name: row["faults"] for name, row in rows_of(run).items() if row["faults"]} == {"mine": 4}
    assert "(malformed)" in run.stderr


def test_a_command_that_no_sandbox_would_take_is_the_bots_own_mistake():
    with pytest.raises(InputError, match="1,000 words"):
        take_snapshot(folder_of({"bot.toml": f'run = "true{" x" * 10_000}"'}), 1)


def test_a_failing_bot_is_named_while_the_run_goes_on():
    # It waits for its second call until the test ends it, and so the run cannot end first.
    methods = "calls = 0\ndef bid(self, turn):\n    self.calls += 1\n    time.sleep(900 * (self.calls > 1))\n    1 / 0"
    command = [*ARENA, "match", write_bot("mine.py", methods), *[light_bidder()] * 3, "--no-clock", "--batch-size=1"]
    with Path("log").open("w") as log, subprocess.Popen(command, stderr=log) as run:
        wait_for_line(r'Bot "mine" has its first fault \(error\)', Path("log"), run)
        run.kill()


def test_a_bot_that_answers_nothing_is_retired_for_the_run():
    bot = folder_of({"bot.toml": 'run = "sh bot.sh"\nprotocol = "jsonl"'})
    Path(bot, "bot.sh").write_text(
        """read line; echo started >&2; echo '{"hello": {"protocolVersion": 1}}'; read line"""
    )
    field = (bot, *[light_bidder()] * 8)
    run = run_arena("round-robin", *field, "--matches=9", "--deals=8", "--jobs=1", "--out=out", "--format=json")

    assert rows_of(run)["mine"]["faults"] == rows_of(run)["mine"]["deals"] == 32
    assert run.stderr.count('Bot "mine" has answered nothing, and is retired') == 1
    assert Path("out/logs/mine.log").read_text().count("started") == 7


def test_without_a_sandbox_a_detached_child_ends_with_its_bot():
    before = "import subprocess\nsubprocess.run(['setsid', '--fork', 'sh', '-c', 'echo $$; exec sleep 120'])"
    bot = write_bot("mine.py", "", before + "\ntime.sleep(0.1)")
    run_arena("match", bot, *[light_bidder()] * 3, "--deals=4", "--sandbox=none", "--out=out")
    children = [int(word) for word in Path("out/logs/mine.log").read_text().split()]

    assert children
    assert not [pid for pid in children if psutil.pid_exists(pid) and is_alive(psutil.Process(pid))]
