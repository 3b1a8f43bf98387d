import socket
from pathlib import Path

import pytest
from support import ROOT, wait_for

from arena.bots.builder import Builder
from arena.bots.snapshot import take_snapshot
from arena.limits import MB, Limits
from arena.sandbox.output import Output


@pytest.fixture
def inside(bubblewrap):
    def run(code, **limits):
        Path("probe.py").write_text(code)
        output = Output(MB)
        program = Builder(bubblewrap, Limits()).program(take_snapshot("probe.py", 1))
        process = bubblewrap.start(program, Limits(**limits), output)
        wait_for(lambda: process.exit_status() is not None)
        process.stop()
        return output.kept().decode().strip()

    return run


def test_the_hosts_files_and_variables_are_out_of_sight(inside, monkeypatch, tmp_path):
    (tmp_path / "canary").write_text("secret")
    monkeypatch.setenv("CANARY", "secret")
    paths = [str(tmp_path / "canary"), str(ROOT / "pyproject.toml")]

    assert inside(f"import os; print(any(map(os.path.exists, {paths})), 'CANARY' in os.environ)") == "False False"


def test_the_bot_is_not_root_and_can_write_only_to_its_scratch_folder(inside):
    paths = "'/', '.', sys.prefix, '/dev', '/tmp'"
    code = f"import os, sys; print(os.getuid() > 0, [os.access(path, os.W_OK) for path in ({paths})])"

    assert inside(code) == "True [False, False, False, False, True]"


def test_scratch_space_is_limited(inside):
    assert "No space left" in inside("open('/tmp/big', 'wb').write(bytes(3_000_000))", scratch_mb=2)


def test_a_listener_on_the_hosts_loopback_cannot_be_reached(inside):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert "ConnectionRefusedError" in inside(f"import socket; socket.create_connection({listener.getsockname()})")


def test_the_filter_refuses_a_new_user_namespace_but_lets_sqlite_work(inside):
    code = """
import ctypes, sqlite3
sqlite3.connect('/tmp/notes').execute('create table notes (text)')
print(ctypes.CDLL(None).unshare(0x10000000))
"""
    assert inside(code) == "-1"


def test_python_has_the_sdk_and_none_of_the_hosts_other_packages(inside):
    code = "import arena.sdk, importlib.util as u; print([u.find_spec(name) for name in ('pytest', 'arena.referee')])"

    assert inside(code) == "[None, None]"
