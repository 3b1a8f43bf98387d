"""The real server, as a host runs it."""

import io
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tomllib
import zipfile
from contextlib import closing
from pathlib import Path
from unittest.mock import ANY

import psutil
import pytest
import requests
from clusters import Cluster
from hosts import PASSWORD, Live, Visitor, bot_zip, manage
from support import ARENA, ROOT, error_of, folder_of, is_alive, run_arena, running, wait_for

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
NOTING = """
from arena.sdk import *
print("WHOSE output")
class Noting(Bot):
    def bid(self, turn):
        turn.note = "WHOSE note"
        return "pass"
serve(Noting())
"""


def kill_and_restart(server):
    family = psutil.Process(server.process.pid).children(recursive=True)
    server.kill()
    wait_for(lambda: not any(map(is_alive, family)))
    server.start()


def matches(server):
    return server.api("competitions/cup/matches")["items"]


def check_ladder_adds_up(server, version):
    # A version's figures are those of the latest fit, which takes in the matches that were stored before it.
    wait_for(lambda: any(match["counts"] for match in matches(server)))
    before = None
    while before != (listed := matches(server)):
        before, boards = listed, server.api(f"versions/{version}")["boards"]
    listed = [match for match in listed if match["counts"]]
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


def test_an_entrants_loop_from_the_terminal(live, installed):
    live.start().organiser(provisional_boards=8, settled_boards=8)
    rival, home = live.entrant("rival"), {"env": {"XDG_CONFIG_HOME": str(Path("config").resolve())}}
    rival.upload(bot_zip(NOTING.replace("WHOSE", "rival")))
    Visitor(live, "ann", "/sign-up/")
    run_arena("login", live.url, input=f"ann\n{PASSWORD}\n", **home)
    bot = folder_of({"bot.py": NOTING.replace("WHOSE", "own")})

    assert "--team NAME" in error_of("submit", bot, status=1, stdin=subprocess.DEVNULL, **home)
    assert "Team-mates join it with" in run_arena("submit", bot, "--team=Aces", "-m", "first \x1b try", **home).stderr
    run_arena("submit", folder_of({"bot.py": "import helper"}, "broken"), status=1, **home)
    run_arena("submit", "random", **home)
    listed = run_arena("submissions", "--activate=v1", **home).stdout
    assert re.search(r"v3 .* passed .*\nv2 .* failed .*\nv1 .* active .* first \\x1b try", listed)
    assert "7 uploads left" in listed

    wait_for(lambda: json.loads(run_arena("submissions", "--format=json", **home).stdout)["matches"])
    assert "upload a zip that holds it" in run_arena("logs", "--version=2", **home).stdout
    assert "own output" in run_arena("logs", "--version=1", **home).stdout.partition(" in match ")[2]
    assert "steady (filler)" in run_arena("standings", **home).stdout
    saved = run_arena("download", **home).stdout.strip()
    assert "own note" in Path(saved).read_text()
    for match in matches(live):
        assert "rival note" not in Path(run_arena("download", match["id"], **home).stdout.strip()).read_text()
    run_arena("verify", saved)
    assert "chooses" in run_arena("replay", saved, "--move=0", "--ask", bot).stdout
    run_arena("match", bot, "--boards", saved, "--deals=4")
    run_arena("review", saved, bot, "--deals=4", "--minutes=0.01")

    # Into a folder of its own, beside the libraries of an arena that is already installed.
    wheel = re.search(r"pip install (\S+whl)", rival.get("/c/cup/start/").text)[1]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target=got", wheel], check=True)
    packed = {path.relative_to("got") for path in Path("got/arena").rglob("*") if path.is_file()}
    (built,) = installed.glob("*.whl")
    with zipfile.ZipFile(built) as archive:
        assert {Path(name) for name in archive.namelist() if name.startswith("arena/")} <= packed
    assert "+h" in run_arena("--version", env={"PYTHONPATH": "got"}).stdout


def test_behind_nginx_with_tls_as_the_guide_sets_it_up(live):
    if not (nginx := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    live.start(f"--url=https://localhost:{port}")
    certificate = ["-newkey", "rsa:2048", "-nodes", "-keyout", "privkey.pem", "-out", "fullchain.pem", "-subj", "/CN=a"]
    subprocess.run(["openssl", "req", "-x509", *certificate, "-addext", "subjectAltName=DNS:localhost"], check=True)
    guide = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.DOTALL)[1]
    for theirs, ours in {
        ":8000": f":{live.port}",
        " 443": f" 127.0.0.1:{port}",
        "/etc/ssl/whist": str(Path.cwd()),
    }.items():
        guide = guide.replace(theirs, ours)
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    Path("nginx.conf").write_text(f"pid pid; events {{}} http {{ access_log off; {folders} {guide} }}")
    options = ("-p", str(Path.cwd()), "-c", "nginx.conf", "-e", "stderr", "-g", "daemon off; master_process off;")
    with subprocess.Popen([nginx, *options]) as proxy:
        try:
            wait_for(Path("pid").exists)
            live.url, live.certificate = f"https://localhost:{port}", "fullchain.pem"
            organiser = live.organiser(is_open="")
            page = organiser.post("/c/cup/manage/people/new/", {"name": "Ann"}).text
            link = re.search(r"https://localhost:\d+(/join/\w+/)", page)[1]
            ann = Visitor(live, "ann", link)
            ann.post("/sign-out/")
            ann.post("/sign-in/", {"username": "ann", "password": PASSWORD})
            ann.post("/c/cup/team/change/", {"action": "start", "name": "Aces"})
            version = ann.upload(bot_zip(weights=os.urandom(3_000_000)))

            assert all(cookie.secure for cookie in ann.session.cookies)
            assert len(ann.get(f"/bots/{version}/source.zip").content) > 3_000_000
            assert f"arena login {live.url}\n" in ann.get("/c/cup/start/").text
        finally:
            proxy.terminate()


def test_a_backup_that_is_stopped_or_has_no_room_leaves_nothing(live):
    live.start().stop()
    Path("backups").mkdir()
    limited = ["prlimit", "--fsize=20000", *ARENA, "backup", "--data", live.data, "backups/full.zip"]
    full = subprocess.run(limited, capture_output=True, text=True)
    assert (full.returncode, full.stderr.startswith("Error: no backup was made")) == (1, True), full.stderr

    pause = "import runpy, time, zipfile; zipfile.ZipFile.write = lambda *_: time.sleep(600)"
    script = f"{pause}; runpy.run_module('arena.cli', run_name='__main__')"
    with subprocess.Popen([sys.executable, "-c", script, "backup", "--data", live.data, "backups/cut.zip"]) as backup:
        wait_for(lambda: list(Path("backups").rglob("draft")))
        backup.kill()
    wait_for(lambda: not list(Path("backups").iterdir()))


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
    # Whether a match counts is null until the next fit, which may come at any time.
    assert all(match | {"counts": ANY} in matches(live) for match in stored)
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
