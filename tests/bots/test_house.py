"""The house bot is forked and not confined, so these tests check that no other bot can pass for it."""

import dataclasses
import shutil
from pathlib import Path

import psutil
import pytest
from support import ROOT, export_of, run_arena, wait_for

from arena.bots.builder import Builder
from arena.bots.snapshot import snapshot_named
from arena.limits import Limits
from arena.sandbox.forked import ForkedProcess
from arena.sandbox.output import Output
from arena.sandbox.plain import Plain


def program_of(snapshot):
    return Builder(Plain(), Limits()).program(snapshot)


@pytest.fixture
def near_copy():
    folder = shutil.copytree(ROOT / "sample_bots/steady", Path("copy/steady"))
    (folder / "notes.txt").touch()
    return str(folder)


def test_only_the_shipped_files_are_forked_whatever_a_bot_is_called(near_copy):
    impostor = dataclasses.replace(snapshot_named(near_copy, 1), source="steady")

    assert program_of(snapshot_named("steady@solo=4", 1)).is_forked
    assert impostor.is_bundled
    assert not program_of(impostor).is_forked


def test_it_plays_as_it_does_in_the_sandbox(near_copy):
    for out, bot in (("forked", "steady"), ("confined", near_copy)):
        run_arena("match", *[bot] * 4, "--deals=16", "--seed=1", "--out", out)

    assert export_of("forked") == export_of("confined")


def test_its_failure_to_start_is_shown():
    assert "could not convert string to float: 'many'" in run_arena("check", "steady@solo=many", status=1).stderr


def test_each_start_is_a_process_of_its_own_that_ends_when_it_is_stopped():
    program, before = program_of(snapshot_named("steady", 1)), set(psutil.Process().children(recursive=True))
    first, second = (ForkedProcess(program, Limits(), Output(100_000)) for _ in range(2))
    started = set(psutil.Process().children(recursive=True)) - before
    first.kill()
    wait_for(first.exit_status)

    assert (first.exit_status(), second.exit_status()) == (137, None)
    first.stop()
    second.stop()
    assert sum(not process.is_running() for process in started) == 2
