"""All that reads what strangers write. Each target makes one input, and returns the call that reads it.

That call may return, or raise one of the target's refusals. Targets work in the current folder, and `scale` is the
share of each stated limit that an input may fill.
"""

import csv
import gzip
import io
import json
import os
import shutil
import sqlite3
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing, redirect_stdout, suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import openpyxl
from mutating import mutated_bytes, mutated_json, odd_text, repeats
from staged import final_zip

from arena.bots.manifest import read_manifest
from arena.bots.parameters import named_parameters
from arena.bots.replies import read_binary, read_line
from arena.bots.snapshot import take_snapshot
from arena.cli.commands.replay import replay
from arena.errors import ArenaError, InputError
from arena.execution.settings import read_settings
from arena.limits import MB
from arena.protocol import MAX_REPLY_BYTES
from arena.protocol import bot_pb2 as pb
from arena.report.text.final import final_text
from arena.results.export import exported
from arena.results.final import unzipped
from arena.results.lines import MAX_LINE_CHARACTERS, verify_lines
from arena.results.set_boards import read_boards
from arena.results.store import Results
from arena.results.verify_final import verify_final
from arena.results.verify_folder import verify_folder
from arena.site.refusal import Refused
from arena.toml_files import MAX_BYTES

REPLIES = [
    ("Hello", 0, {"protocol_version": 1, "wants_reports": True}),
    ("Report", 0, {"error": "no"}),
    ("Bid", 1, {"answers": [{"call": "CALL_PASS", "note": "why"}]}),
    ("ChooseTrump", 2, {"answers": [{"trump": 1}, {"error": "no"}]}),
    ("Play", 1024, {"answers": [{"card": 7}] * 1024}),
]
MANIFEST = 'name = "mine"\nruntime = "python"\nrun = "python bot.py"\nbuild = ["make", "all"]\nprotocol = "jsonl"\n'
PARAMETERS = '[parameters]\nsolo = 4.5\nstyle = "bold"\nis_shy = true\n'
PBN = """% PBN 2.1
[Event "Pairs; {1}"]
[Board "1"]
[Dealer "W"]
[Deal "N:AJ87.6.T7653.K98 9532.T42.98.AJ32 KQ.AQ975.AQ.QT64 T64.KJ83.KJ42.75"]
[Turned "H3"] ; Trumps.
{A comment,

at length.}
[Auction "W"]
Pass 1H =1= AP

[Board "#"]
[Deal "E:AJ87.6.T7653.K98 - KQ.AQ975.AQ.QT64 T64.KJ83.KJ42.75"]
"""
SETTINGS = """
[rules]
variants = ["goulash"]
values = { solo = 2 }
[limits]
decision_ms = 20.5
memory_mb = 512
[packages]
python = ["numpy==2.2.6"]
"""
CLASS_LIST = 'Period 3\nName,Email,ID\n"Adams, Zoë",zoe@example.org,007\nBob,bob@example.org,8\n'


class Case(NamedTuple):
    size: int
    """In bytes, once unpacked."""
    read: Callable[[], object]


def json_reply(rng, scale):
    method, decisions, fields = rng.choice(REPLIES)
    limit = int(MAX_REPLY_BYTES * scale)
    line = mutated_json(rng, {method[0].lower() + method[1:]: fields}, limit)[:limit]
    return Case(len(line), partial(read_line, method, line, decisions))


def grpc_reply(rng, scale):
    method, decisions, fields = rng.choice(REPLIES)
    sound = getattr(pb, f"{method}Response")(**fields).SerializeToString()
    reply = mutated_bytes(rng, sound, int(MAX_REPLY_BYTES * scale))
    return Case(len(reply), partial(read_binary, method, reply, decisions))


def manifest(rng, scale):
    sound = (MANIFEST + PARAMETERS).encode()
    size = Path("bot.toml").write_bytes(mutated_bytes(rng, sound, int(MAX_BYTES * scale) + 200))
    return Case(size, partial(read_manifest, Path(), "mine"))


def parameters(rng, scale):
    """The limit is Linux's on one argument, which cannot hold a NUL."""
    data = mutated_bytes(rng, b"bots/mine@solo=4.5,cop=2,style=bold", int(128 * 1024 * scale) + 40)
    return Case(len(data), partial(named_parameters, os.fsdecode(data.replace(b"\0", b""))))


def settings(rng, scale):
    size = Path("host.toml").write_bytes(mutated_bytes(rng, SETTINGS.encode(), int(MAX_BYTES * scale) + 200))
    return Case(size, partial(read_settings, Path("host.toml"), (), {}, {}))


def _zipped(rng, files):
    file = io.BytesIO()
    method = rng.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
    with zipfile.ZipFile(file, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, content in files.items():
            with suppress(UnicodeEncodeError):
                archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)
    return file.getvalue()


def bot_tar(rng, scale):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=rng.choice([tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])) as archive:
        for name in ("mine/bot.py", "mine/données/" + "long" * 40):
            archive.addfile(tarfile.TarInfo(name))
    data = mutated_bytes(rng, file.getvalue()[:3072], int(MB * scale) + 4000)
    Path("mine.tgz").write_bytes(gzip.compress(data, 1))
    return Case(len(data), lambda: shutil.rmtree(take_snapshot("mine.tgz", 250).folder))


def bot_zip(rng, scale):
    files = {"mine/bot.toml": MANIFEST.encode(), "mine/bot.py": b"pass", "mine/données/run.sh": b"#!/bin/sh\r\n"}
    if is_sound := rng.random() < 0.5:
        name = f"mine/{odd_text(rng, 200)}{'a/' * rng.choice([0, 1, 29])}"
        content = mutated_bytes(rng, b"#!/bin/sh\r\n", int(MB * scale * rng.choice([0.001, 1])) + 20)
        ending = rng.choice(["x", "/x", "/pyvenv.cfg", "/bot.toml", "/.git/x"])
        count = repeats(rng, max(len(content) + len(name), 200), int(16 * MB * scale))
        files |= {f"{name}{number}{ending}": content for number in range(count)}
    data = _zipped(rng, files)
    Path("mine.zip").write_bytes(data if is_sound else mutated_bytes(rng, data, int(MB * scale) + 1000))

    def read():
        shutil.rmtree(take_snapshot("mine.zip", 250).folder)

    # A file takes a block of the disk, however little it holds.
    return Case(sum(max(len(content), 4096) for content in files.values()), read)


@cache
def _sound_final():
    with zipfile.ZipFile(final_zip(Path("sound"))) as archive:
        files = {Path(name).name: archive.read(name) for name in archive.namelist()}
    with Results(Path("sound/results")) as results:
        return files, list(exported(results.plan, results.boards()))


def export_lines(rng, scale):
    lines = _sound_final()[1]
    at = rng.randrange(1, len(lines))
    data = (
        json.dumps(lines[at - 1]).encode()
        + b"\n"
        + mutated_json(rng, lines[at], int(MAX_LINE_CHARACTERS * scale) + 1500)
    )
    return Case(len(data), partial(verify_lines, io.TextIOWrapper(io.BytesIO(data), "utf-8-sig"), "deals"))


def pbn_boards(rng, scale):
    """A megabyte, and not the limit of 256: that shows as well any cost that grows too fast."""
    size = Path("boards.pbn").write_bytes(mutated_bytes(rng, PBN.encode(), int(MB * scale) + 400))
    return Case(size, partial(read_boards, Path("boards.pbn")))


def _exported_file(rng, scale):
    line = rng.choice(_sound_final()[1])
    return Path("deals.jsonl").write_bytes(mutated_json(rng, line, int(MAX_LINE_CHARACTERS * scale) + 1500))


def exported_boards(rng, scale):
    return Case(_exported_file(rng, scale), partial(read_boards, Path("deals.jsonl")))


def replayed_line(rng, scale):
    return Case(_exported_file(rng, scale), partial(_replay_quietly, Path("deals.jsonl")))


def _replay_quietly(path):
    with redirect_stdout(io.StringIO()):
        replay.main([str(path)], standalone_mode=False)


def _mutated_database(rng, data, limit):
    Path("database").write_bytes(data)
    with closing(sqlite3.connect("database")) as database, database:
        totals, records = database.execute("SELECT totals, records FROM stretches").fetchone()
        column, value = rng.choice(
            [
                ("totals", lambda: mutated_json(rng, json.loads(totals), limit).decode(errors="replace")),
                *[("records", lambda: zlib.compress(mutated_json(rng, json.loads(zlib.decompress(records)), limit)))]
                * 4,
                (
                    rng.choice(["match", "first", "boards", "totals"]),
                    lambda: rng.choice([-1, 2**63 - 1, 0.5, "x", b""]),
                ),
            ]
        )
        database.execute(f"UPDATE stretches SET {column} = ?", (value(),))
    return Path("database").read_bytes()


def finals_zip(rng, scale):
    files, limit = dict(_sound_final()[0]), int(4 * MB * scale) + 30_000
    name = rng.choice([*files, "results.sqlite", "the bytes of results.sqlite", "the zip"])
    if name.endswith(".json"):
        files[name] = mutated_json(rng, json.loads(files[name]), limit)
    elif name == "results.sqlite":
        files[name] = _mutated_database(rng, files[name], limit)
    elif name != "the zip":
        files["results.sqlite"] = mutated_bytes(rng, files["results.sqlite"], limit)
    data = _zipped(rng, files)
    Path("final.zip").write_bytes(mutated_bytes(rng, data, limit) if name == "the zip" else data)

    def read():
        with unzipped(Path("final.zip")) as folder, Results(folder) as results:
            verify_folder(results)
            return final_text(verify_final(results, []))

    return Case(sum(map(len, files.values())), read)


def class_list(rng, scale):
    """Django must have been set up."""
    return _class_list(mutated_bytes(rng, CLASS_LIST.encode(), int(MB * scale) + 200))


def class_workbook(rng, scale):
    book = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(CLASS_LIST)):
        book.active.append(row)
    book.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    name = rng.choice([name for name in files if name.startswith("xl/")])
    files[name] = mutated_bytes(rng, files[name], int(MB * scale / 4) + 10_000)
    return _class_list(_zipped(rng, files))


def _class_list(data):
    from arena.site.class_lists.changes import changes_of
    from arena.site.class_lists.files import read_sheet
    from arena.site.class_lists.reading import HeadedSheet

    def read():
        table = HeadedSheet.of(read_sheet(data))
        changes_of(table.lines(table.guessed_meanings()), {}, [])

    return Case(len(data), read)


REFUSALS = {
    json_reply: ValueError,
    grpc_reply: ValueError,
    manifest: InputError,
    parameters: InputError,
    settings: InputError,
    bot_zip: InputError,
    bot_tar: InputError,
    export_lines: ArenaError,
    pbn_boards: InputError,
    exported_boards: InputError,
    replayed_line: ArenaError,
    finals_zip: ArenaError,
    class_list: Refused,
    class_workbook: Refused,
}
