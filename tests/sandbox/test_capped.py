"""Strangers' files are opened where memory and time are capped."""

import gzip
import os
import signal
import subprocess
import sys
import tarfile
import time
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
import pytest
from support import folder_of, is_alive, run_arena, wait_for

from arena.bots.snapshot import take_snapshot
from arena.errors import HostError, InputError
from arena.limits import MB
from arena.sandbox import capped
from arena.sandbox.capped import TooCostly, run_capped


def costly_tar():
    """`tarfile` gives each member its own copy of the global header. That is 400 MB in all, so it ends uncapped too."""
    header = tarfile.TarInfo.create_pax_global_header({f"{number:x}": "" for number in range(25_000)})
    return header + tarfile.TarInfo("empty").tobuf() * 450 + bytes(1024)


def test_a_call_returns_or_raises_as_it_would_here():
    assert run_capped(os.getpid, 1) != os.getpid()
    assert run_capped(partial(print, "noise"), 1) is None
    with pytest.raises(FileNotFoundError, match="nonesuch"):
        run_capped(Path("nonesuch").read_bytes, 1)


def test_memory_is_capped():
    with pytest.raises(TooCostly, match="256 MB of memory"):
        run_capped(partial(bytearray, 300 * MB), 1)


def test_cpu_time_is_capped(monkeypatch):
    monkeypatch.setattr(capped, "_LEAST_SECONDS", 1)
    monkeypatch.setattr(capped, "_PATIENCE", 60)

    with pytest.raises(TooCostly, match="more than 1 s"):
        run_capped(partial(sum, range(10**10)), 1)


def test_the_machines_failure_is_not_the_files(monkeypatch):
    with pytest.raises(HostError):
        run_capped(partial(signal.raise_signal, signal.SIGKILL), 1)
    monkeypatch.setattr(capped, "_PATIENCE", 0.01)
    with pytest.raises(HostError, match="too busy"):
        run_capped(partial(time.sleep, 60), 1)


def test_only_a_few_are_opened_at_once():
    """Each call counts the calls that are under way, by the files that they keep."""
    count = (
        "(mark := __import__('pathlib').Path(str(__import__('os').getpid()))).touch() or __import__('time').sleep(0.1)"
        " or (len(list(mark.parent.iterdir())), mark.unlink())[0]"
    )
    with ThreadPoolExecutor(6) as threads:
        counts = list(threads.map(run_capped, [partial(eval, count, {})] * 6, [1] * 6))

    assert max(counts) <= capped.AT_ONCE


def test_the_child_does_not_outlive_a_parent_that_is_killed():
    os.mkfifo("pipe")
    code = "import pathlib, arena.sandbox.capped as c; c.run_capped(pathlib.Path('pipe').read_bytes, 1)"
    with subprocess.Popen([sys.executable, "-c", code]) as parent, Path("pipe").open("wb"):
        family = psutil.Process(parent.pid).children()
        parent.kill()
        wait_for(lambda: not any(map(is_alive, family)))


@pytest.mark.parametrize("name", ["mine.tar.gz", "twice.zip"])
def test_a_small_archive_that_takes_much_memory_is_refused(name):
    Path("mine.tar.gz").write_bytes(gzip.compress(costly_tar(), 1))
    with zipfile.ZipFile("twice.zip", "w") as archive:
        archive.write("mine.tar.gz")

    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"{name} cannot be used: it takes more than 256 MB of memory to open"):
            take_snapshot(name, 250)
        assert tracemalloc.get_traced_memory()[1] < 20 * MB
    finally:
        tracemalloc.stop()


def test_so_is_a_build_that_prints_one(bubblewrap):
    manifest = 'run = "true"\nbuild = ["sh", "-c", "cat costly >/proc/$PPID/fd/9; exit"]'
    bot = folder_of({"bot.toml": manifest})
    Path(bot, "costly").write_bytes(costly_tar())

    assert "more than 256 MB of memory to open" in run_arena("check", bot, status=1).stderr


@pytest.mark.matrix
def test_so_is_a_finals_zip():
    with zipfile.ZipFile("final.zip", "w") as archive:
        archive.writestr("empty", "")
        archive.filelist *= 1_000_000

    assert "more than 256 MB of memory to open" in run_arena("verify", "final.zip", status=1).stderr
