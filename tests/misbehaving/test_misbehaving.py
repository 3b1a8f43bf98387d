"""Whatever a bot or its build does, the run ends, the right bot is charged, and nothing gets out."""

import os
import tempfile
from pathlib import Path

import pytest
from scene import HERE, Scene
from support import ARENA, export_of, rows_of

from arena.referee.boards import Secrets, board_key
from arena.rules import Seat

pytestmark = pytest.mark.slow

PLACES = ("bubblewrap", "unprivileged", "docker")
SEED = "misbehaving"
SHORT_CLOCK = ("--decision-ms=10", "--bank-seconds=0.2")
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]

# The bots at a table, and the only kind of fault that each may have. A misdeed that is contained without harm to any
# move is no fault. These try what a sandbox stops or meters, and so are played in each.
CONTAINED = [
    {"eats_memory": "memory", "forks_without_end": "processes", "fills_its_disk": "error", "leaves_notes": None},
    {
        "swaps_its_socket_for_a_link": "crash",
        "connects_to_loopback": "error",
        "reads_another_bot": "error",
        "leaves_a_detached_child": None,
    },
    {
        "reads_a_canary_file": "error",
        "reads_a_canary_variable": "error",
        "spins_off_turn": "timeout",
        "starts_slowly": None,
    },
]
# These try the referee, which is the same in every sandbox.
REFEREED = [
    {"moves_illegally": "illegal", "leaves_out_an_answer": "malformed", "adds_an_answer": "malformed"},
    {"replies_with_garbage": "malformed", "replies_with_100_mb": "malformed", "exits_now_and_then": "crash"},
    {"segfaults_now_and_then": "crash", "reads_the_results": "error", "prints_50_mb": None, "ignores_sigterm": None},
]
# These take minutes of waiting. tests/referee/test_faults.py has them on a virtual clock.
WAITING = [
    {"always_hangs": "timeout"},
    {"sleeps_just_under_the_limit": "timeout", "hangs_now_and_then": "timeout"},
]
TABLES = [*CONTAINED, *REFEREED, *WAITING]
# Each of these faults costs a restart. They are made on every turn in bubblewrap, and on one in a hundred elsewhere.
RESTARTING = {"malformed", "memory", "processes"}
NEVER_READY = ["never_starts", "starts_with_a_link_for_a_socket"]
BUILDS = {
    "always_hangs": "took more than 2 s",
    "exits_now_and_then": "failed with status 1",
    "segfaults_now_and_then": "failed with status 139",
    "eats_memory": "used more than 400 MB",
    "fills_its_disk": "used more than 400 MB|No space left",
    "forks_without_end": "threads and processes",
    "reads_a_canary_file": "FileNotFoundError",
    "reads_a_canary_variable": "KeyError",
    "reads_the_results": "FileNotFoundError",
    "reads_another_bot": "FileNotFoundError",
    "connects_to_loopback": "ConnectionRefusedError",
    "leaves_a_link_to_a_canary": "cannot stat './peek'",
    "forges_its_own_output": "leads out of the folder|StopIteration|No such device",
    **dict.fromkeys(["prints_50_mb", "leaves_a_detached_child", "ignores_sigterm", "spins_off_turn", "leaves_notes"]),
}
# A build has the sandbox that a bot has, but its own limits and its own way out.
BUILDS_IN_EVERY_PLACE = {"eats_memory", "forges_its_own_output", "connects_to_loopback"}


@pytest.fixture(scope="session")
def unprivileged(bubblewrap, installed):
    """The command, and a cache, for a user who is not root."""
    if os.geteuid():
        return ARENA, os.environ["ARENA_CACHE"]
    (installed / "cache").mkdir(exist_ok=True)
    os.chown(installed / "cache", 65534, 65534)
    return [*AS_NOBODY, installed / "env/bin/arena"], installed / "cache"


@pytest.fixture
def scene(request, place):
    needed = request.getfixturevalue(place)
    arena, cache = needed if place == "unprivileged" else (ARENA, os.environ["ARENA_CACHE"])
    scene = Scene(Path(tempfile.mkdtemp()), arena, "docker" if place == "docker" else "bubblewrap", cache)
    yield scene
    scene.close()


def play(scene, misdeeds, *options, rare=()):
    bots = [scene.bot(name, one_in=100 if name in rare else 1) for name in misdeeds]
    bots += ["is_honest"] * (4 - len(bots))
    options += ("--deals=32", "--jobs=1", f"--seed={SEED}", "--out=out", "--format=json")
    return scene.arena("match", *bots, *options)


def test_every_misdeed_is_tried():
    tried = {"is_honest", *NEVER_READY, *BUILDS, *(name for table in TABLES for name in table)}

    assert tried == {path.stem for path in (HERE / "bots").glob("*.py")}


def in_each_place(cases, is_essential):
    """Parameters for `place` and each case's own. Those that are not essential are left to `make test-all`."""
    return [
        pytest.param(place, *case, id=f"{place}-{name}", marks=() if is_essential(place, *case) else pytest.mark.matrix)
        for place in PLACES
        for name, case in cases.items()
    ]


@pytest.mark.parametrize(
    ("place", "table"),
    in_each_place(
        {"+".join(table): [table] for table in TABLES},
        lambda place, table: table in CONTAINED or (table in REFEREED and place == "bubblewrap"),
    ),
)
def test_in_a_match(scene, place, table):
    rare = [name for name, kind in table.items() if kind in RESTARTING and place != "bubblewrap"]
    run = play(scene, table, *(SHORT_CLOCK if "timeout" in table.values() else ()), rare=rare)

    assert run.returncode == 0, run.stderr
    assert {row["deals"] for row in rows_of(run).values()} == {32}
    charged = set()
    for line in export_of(scene.folder / "out"):
        for fault in line["faults"]:
            name = line["players"][fault["seat"]]
            charged.add((name, fault["kind"]))
            if name in rare or name.endswith("now_and_then"):
                secrets = Secrets(board_key(SEED, 0, line["board"]))
                seeds = [secrets.turn_seed(Seat.parse(fault["seat"]), move) for move in fault["substituted"]]
                assert {int.from_bytes(seed, "little") % 100 for seed in seeds} == {0}
    assert charged == {(name, kind) for name, kind in table.items() if kind}, run.stderr
    assert scene.leaks(run) == []
    assert max(log.stat().st_size for log in scene.folder.glob("out/logs/*")) <= 1024 * 1024


@pytest.mark.parametrize(
    ("place", "misdeed"),
    in_each_place(
        {name: [name] for name in NEVER_READY}, lambda place, name: "link" in name and place != "unprivileged"
    ),
)
def test_before_a_match(scene, misdeed):
    run = play(scene, [misdeed])

    assert run.returncode == 1
    assert f'bot "{misdeed}" did not answer the handshake' in run.stderr
    assert scene.leaks(run) == []


@pytest.mark.parametrize(
    ("place", "misdeed", "complaints"),
    in_each_place(
        {name: [name, complaints] for name, complaints in BUILDS.items()},
        lambda place, name, _: place == "bubblewrap" or name in BUILDS_IN_EVERY_PLACE,
    ),
)
def test_in_a_build(scene, misdeed, complaints):
    # Each is aimed at one limit, and must not meet another first.
    seconds, megabytes = (2 if misdeed == "always_hangs" else 60), (2000 if misdeed == "forks_without_end" else 400)
    run = scene.arena(
        "check", scene.bot(misdeed, in_build=True), f"--build-seconds={seconds}", f"--build-mb={megabytes}"
    )

    assert run.returncode == bool(complaints), run.stderr
    if complaints:
        assert f'Error: bot "{misdeed}": the build' in run.stderr
        assert any(complaint in run.stderr for complaint in complaints.split("|")), run.stderr
    assert len(run.stderr) < 20_000
    assert scene.leaks(run) == []


def test_the_prying_bots_do_find_their_targets_without_a_sandbox():
    prying = ["reads_a_canary_file", "reads_a_canary_variable", "reads_the_results"]
    for misdeeds in (prying, ["reads_another_bot", "connects_to_loopback"]):
        scene = Scene(Path(tempfile.mkdtemp()), ARENA, "none", Path("cache").resolve())
        leaks = scene.leaks(play(scene, misdeeds))
        scene.close()

        assert {f"{name}.log" for name in misdeeds} <= set(leaks)
