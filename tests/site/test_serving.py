"""The real server, as a host runs it."""

import io
import json
import signal
import socket
import tomllib
import zipfile
from contextlib import closing
from pathlib import Path

import psutil
import pytest
import requests
from clusters import Cluster
from hosts import PASSWORD, Live, bot_zip, manage
from support import error_of, folder_of, is_alive, run_arena, running, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("servers")]

# A ladder match lasts for a set time, which this bot spends asleep and not on the cores.
DAWDLER = """
import time
from arena.sdk import *
class Dawdler(Bot):
    def bid(self, turn):
        time.sleep(0.02)
        return "pass"
serve(Dawdler())
"""


def kill_and_restart(server):
    family = psutil.Process(server.process.pid).children(recursive=True)
    server.kill()
    wait_for(lambda: not any(map(is_alive, family)))
    server.start()


def matches(server):
    return server.api("competitions/cup/matches")["items"]


def check_ladder_adds_up(server, version):
    before = None
    while before != (listed := matches(server)):
        before, boards = listed, server.api(f"versions/{version}")["boards"]
    assert boards == sum(
        match["boards"] for match in listed if version in [each["version_id"] for each in match["places"]]
    )


def test_without_a_sandbox_it_refuses_and_says_what_to_do(no_sandbox):
    assert "apt install bubblewrap" in run_arena("serve", "--data=data", status=1, env=no_sandbox).stderr
    assert "enforced limits" in run_arena("serve", "--data=data", "--sandbox=none", status=1).stderr
    assert not Path("data").exists()


def test_a_new_site_is_private_alone_in_its_folder_and_ready_for_a_proxy(live):
    live.start()
    listening = [end.laddr.ip for end in psutil.Process(live.process.pid).net_connections() if end.status == "LISTEN"]

    assert listening == ["127.0.0.1"]
    assert live.data.stat().st_mode & 0o077 == 0
    assert requests.get(live.url, headers={"Host": "elsewhere.test"}, timeout=60).status_code == 400
    assert "already being served" in error_of("serve", "--data", live.data, "--port=0", status=1)
    assert "holds other files" in error_of("serve", "--data", folder_of({"notes": ""}), "--port=0")
    manage(live.data, "check", "--deploy", "--fail-level=WARNING", ARENA_URL="https://whist.example.org")
    manage(live.data, "makemigrations", "--check", "--dry-run")
    live.process.send_signal(signal.SIGINT)
    assert live.process.wait() == 130


def test_login_submit_and_logout(live):
    live.start().organiser()
    ann, home = live.entrant("ann"), {"env": {"XDG_CONFIG_HOME": str(Path("config").resolve())}}
    bot = folder_of({"bot.toml": 'run = "python bot.py"', "bot.py": "1 / 0", ".env": "key", ".git/config": "key"})

    assert "not logged in" in error_of("submit", bot, **home)
    assert "unencrypted" in error_of("login", "http://whist.invalid", **home)
    assert "do not match" in run_arena("login", live.url, input="ann\nwrong\n", status=1, **home).stderr
    run_arena("login", f"{live.url}/c/cup/", "--username=ann", input=f"{PASSWORD}\n", **home)
    (login,) = Path("config").glob("*/login.json")
    token = json.loads(login.read_text())["token"]
    run = run_arena("submit", f"{bot}@solo=4", status=1, **home)

    assert login.stat().st_mode & 0o077 == 0
    assert "ZeroDivisionError" in run.stdout
    source = ann.get(run.stderr.split(live.url)[1].split()[0] + "source.zip").content
    assert b"bot.py" in source and b".env" not in source and b".git" not in source
    assert tomllib.loads(zipfile.ZipFile(io.BytesIO(source)).read("bot.toml").decode())["parameters"] == {"solo": "4"}
    run_arena("logout", **home)
    assert (
        requests.get(f"{live.url}/api/me", headers={"Authorization": f"Bearer {token}"}, timeout=60).status_code == 401
    )


def test_killed_during_an_upload_a_build_a_match_and_the_final(live):
    organiser = live.start().organiser()
    ann = live.entrant("ann")

    with socket.create_connection(("127.0.0.1", live.port)) as upload:
        cookies = "; ".join(f"{name}={value}" for name, value in ann.session.cookies.items())
        head = f"POST /c/cup/upload/ HTTP/1.1\r\nHost: localhost\r\nCookie: {cookies}\r\nContent-Length: 9000000\r\n"
        head += "Content-Type: multipart/form-data; boundary=x\r\n\r\n"
        head += '--x\r\nContent-Disposition: form-data; name="file"; filename="bot.zip"\r\n\r\n'
        upload.sendall(head.encode() + bytes(4_000_000))
        wait_for(lambda: list((live.data / "scratch").iterdir()))
        kill_and_restart(live)
    assert "10 uploads left" in ann.get("/c/cup/team/").text
    assert list((live.data / "scratch").iterdir()) == []
    assert "/welcome/" not in live.output

    # The build lasts until the test ends its sleep.
    version = ann.upload(bot_zip(f"{DAWDLER}# {live.data}", 'build = ["sh", "-c", "sleep 3000s; true"]'))
    wait_for(lambda: running("3000s", live.process))
    kill_and_restart(live)
    wait_for(lambda: running("3000s", live.process))[0].kill()
    stored = wait_for(lambda: matches(live))
    wait_for(lambda: running("bot.py", live.process))
    kill_and_restart(live)
    assert all(match in matches(live) for match in stored)
    check_ladder_adds_up(live, version)

    organiser.post("/c/cup/manage/change/", {"action": "close"})
    organiser.post("/c/cup/manage/final/", {"action": "start", "finalists": [version], "deals_each": 240})
    wait_for(lambda: list(live.data.glob("finals/*/run.json")) and running("bot.py", live.process))
    kill_and_restart(live)
    wait_for(lambda: live.api("competitions/cup/final")["finished"])
    Path("final.zip").write_bytes(ann.get("/c/cup/final.zip").content)
    assert "Verified 240 deals" in run_arena("verify", "final.zip").stdout

    run_arena("backup", "--data", live.data, "backup.zip")
    live.stop()
    live.data, live.database = Path("restored").resolve(), None
    run_arena("restore", "--data", live.data, "backup.zip")
    live.start()
    assert ann.get("/c/cup/final.zip").content == Path("final.zip").read_bytes()
    ann.get("/c/cup/final/report/index.html")


@pytest.mark.database
def test_a_backup_taken_while_matches_run_restores_whole_and_can_move_to_postgresql(live):
    live.start().organiser()
    ann = live.entrant("ann")
    version = ann.upload(bot_zip(DAWDLER))
    stored = wait_for(lambda: matches(live))
    run_arena("backup", "--data", live.data, "backup.zip")
    assert "never overwritten" in error_of("backup", "--data", live.data, "backup.zip")
    assert "never overwritten" in error_of("restore", "--data", live.data, "backup.zip")
    live.stop()

    run_arena("restore", "--data", "restored", "backup.zip")
    copy = ann.server = Live(Path("restored").resolve())
    if copy.database:
        assert "move-database" in error_of("serve", "--data=restored", "--port=0", "--database", copy.database)
        run_arena("move-database", "--data=restored", copy.database)
        assert "already holds a site" in error_of("move-database", "--data=restored", copy.database)
        (copy.data / "site.sqlite").unlink()
        copy.database = None
    try:
        copy.start()
        count = len(matches(copy))
        assert all(match in matches(copy) for match in stored)
        assert b"bot.py" in ann.get(f"/bots/{version}/source.zip").content
        wait_for(lambda: len(matches(copy)) > count)
        check_ladder_adds_up(copy, version)
    finally:
        copy.stop()


def test_a_site_checks_and_plays_on_a_cluster(live):
    with closing(Cluster()) as cluster:
        worker = cluster.add_worker()
        live.start(f"--cluster={cluster.address}").organiser()
        version = live.entrant("ann").upload(bot_zip(DAWDLER))
        wait_for(lambda: matches(live))
        digest = live.api(f"versions/{version}")["digest"]
        live.stop()

    assert (worker.cache / "snapshots" / digest).is_dir()
    assert "Host failure" not in live.output
