import os

import pytest
from support import run_arena, write_bot

from arena.sandbox.choice import REAL_SANDBOXES


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory, worker_id):
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_CACHE", str((base if worker_id == "master" else base.parent) / "cache"))
        # The tests' own bots are trusted, so most tests still run on a machine without a sandbox.
        patch.setenv("ARENA_SANDBOX", "none" if REAL_SANDBOXES[0].problem() else "bubblewrap")
        yield


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def bubblewrap():
    sandbox = REAL_SANDBOXES[0]
    if problem := sandbox.problem():
        pytest.skip(f"bubblewrap does not work here: {problem}")
    return sandbox


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """A round-robin with variants, a host's value, goulashes and faults. Tests must copy it before they change it."""
    folder = tmp_path_factory.mktemp("run")
    clumsy = write_bot(
        folder / "clumsy.py",
        """
        def play(self, turn):
            turn.note = f"trick {len(turn.played) // 4 + 1}"
            return turn.legal[0] if turn.seed % 20 else 1 / 0
        """,
    )
    shy = write_bot(folder / "shy.py", "")
    settings = ("--variant", "goulash", "--variant", "overtricks", "--value", "solo=2", "--seed", "fixture")
    run = run_arena(
        "round-robin", "steady", "steady", clumsy, shy, "random", "--deals", 80, "--out", folder / "out", *settings
    )
    run.folder = folder / "out"
    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure. {report.longrepr[-1]}"
    return report
