"""These tests run the back end `docker` against a real engine. tests/misbehaving and tests/kits have more."""

import os
import secrets
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import ARENA, SOLO_BIDDER, export_of, folder_of, is_alive, rows_of, run_arena, wait_for, write_bot

from arena.bots.snapshot import take_snapshot

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("docker")]

PASSER = """
while read -r line; do
    case $line in
        '{"hello"'*) echo '{"hello": {"protocolVersion": 1}}' ;;
        *) echo '{"bid": {"answers": [{"call": "CALL_PASS"}]}}' ;;
    esac
done
"""


@pytest.fixture
def engine():
    from arena.sandbox.docker_engine import engine

    return engine()


@pytest.mark.matrix
def test_the_deals_are_the_same_as_in_bubblewrap(bubblewrap):
    for sandbox in ("docker", "bubblewrap"):
        run_arena("match", "random", "--deals=40", "--seed=1", f"--sandbox={sandbox}", f"--out={sandbox}")

    assert export_of("docker") == export_of("bubblewrap")


def faults_among_four(bot, *options):
    run = run_arena("match", *[bot] * 4, "--deals=4", "--batch-size=1", "--format=json", "--sandbox=auto", *options)
    assert "Sandbox: docker" in run.stderr
    return {row["faults"] for row in rows_of(run).values()}


def test_a_bots_own_dockerfile_is_built_only_once_it_is_trusted(engine):
    steps = f'COPY bot.sh /opt/\nCMD ["sh", "/opt/bot.sh"]\n# {secrets.token_hex()}'
    dockerfile = f"FROM {os.environ['ARENA_DOCKER_BASE']}\n{steps}"
    bot = folder_of({"bot.toml": 'runtime = "docker"\nprotocol = "jsonl"', "Dockerfile": dockerfile, "bot.sh": PASSER})
    assert "--trust-dockerfiles" in run_arena("match", bot, "--sandbox=auto", "--build-network", status=1).stderr
    assert not engine.images(f"*/own:{take_snapshot(bot, 1).digest}")

    assert faults_among_four(bot, "--trust-dockerfiles") == {0}
    assert engine.images(f"*/own:{take_snapshot(bot, 1).digest}")
    assert faults_among_four(bot) == {0}

    Path(bot, "Dockerfile").write_text(f"{dockerfile}\nRUN nonesuch")
    assert "--trust-dockerfiles" in run_arena("check", bot, "--sandbox=docker", status=1).stderr
    assert "nonesuch: not found" in run_arena("check", bot, "--sandbox=docker", "--trust-dockerfiles", status=1).stderr


def test_a_bot_names_an_image():
    manifest = f'image = "{os.environ["ARENA_DOCKER_BASE"]}"\nrun = "sh bot.sh"\nprotocol = "jsonl"'

    assert faults_among_four(folder_of({"bot.toml": manifest, "bot.sh": PASSER})) == {0}


def sockets_of(processes):
    with suppress(psutil.NoSuchProcess):
        return {
            Path(end.laddr) for each in processes if is_alive(each) for end in each.net_connections("unix") if end.laddr
        }


@pytest.mark.parametrize("blow", [pytest.param(signal.SIGINT, marks=pytest.mark.matrix), signal.SIGKILL])
def test_containers_share_nothing_with_the_host_and_none_outlives_the_coordinator(engine, blow):
    name = f"{secrets.token_hex(4)}.py"
    bot = write_bot(name, SOLO_BIDDER + "\ndef play(self, turn):\n    time.sleep(0.01)\n    return turn.legal[0]")

    def containers():
        return [each for each in engine.containers(all=True) if name in each["Command"]]

    def both_tables():
        started = [each for each in containers() if each["State"] == "running"]
        return len(started) == 8 and started

    command = [*ARENA, "match", bot, bot, bot, bot, "--deals=4000", "--jobs=2", "--sandbox=docker"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as coordinator:
        mounts = [mount for each in wait_for(both_tables) for mount in each["Mounts"]]
        family = psutil.Process(coordinator.pid).children(recursive=True)
        sockets = wait_for(lambda: sockets_of(family))
        coordinator.send_signal(blow)
        assert "Traceback" not in coordinator.communicate()[1]

    assert mounts == []
    wait_for(lambda: not containers() and not any(map(is_alive, family)))
    assert not any(path.parent.exists() for path in sockets)


@pytest.mark.matrix
def test_a_dockerfile_that_needs_buildkit(monkeypatch):
    copy = "RUN --mount=type=bind,target=/source cp /source/bot.sh /opt/"
    dockerfile = f'FROM {os.environ["ARENA_DOCKER_BASE"]}\n{copy}\nCMD ["sh", "/opt/bot.sh"]'
    bot = folder_of({"bot.toml": 'runtime = "docker"\nprotocol = "jsonl"', "Dockerfile": dockerfile, "bot.sh": PASSER})
    # The client that came with the engine, and not another that may lack the plug-in.
    monkeypatch.setenv("PATH", "/usr/bin")

    assert faults_among_four(bot, "--trust-dockerfiles") == {0}


def test_a_stale_credentials_store_is_named():
    folder_of({"config.json": '{"credsStore": "nonesuch"}'}, "config")
    files = {"bot.toml": 'runtime = "docker"', "Dockerfile": f"FROM {os.environ['ARENA_DOCKER_BASE']}\n# {Path.cwd()}"}
    run = run_arena(
        "check", folder_of(files), "--sandbox=docker", "--trust-dockerfiles", status=1, env={"DOCKER_CONFIG": "config"}
    )

    assert "credsStore" in run.stderr
    assert "Traceback" not in run.stderr
