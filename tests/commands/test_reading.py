import csv
import io
import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support import ARENA, error_of, export_of, rows_of, run_arena

from arena.report.text.standings import write_standings
from arena.results.standings import Standing
from arena.results.table import Standings


def test_standings_prints_the_runs_table_again(finished_run):
    assert run_arena("standings", finished_run.folder).stdout == finished_run.stdout


def test_the_table_adds_up_from_the_export(finished_run):
    counts = Counter()
    for line in export_of(finished_run.folder):
        for seat, name in line["players"].items():
            counts[name, "deals"] += "goulash" not in line
            counts[name, "chips"] += line["chips"][seat]
            counts[name, "bid"] += seat in line["bidders"]
            counts[name, "made"] += seat in line["bidders"] and line["chips"][seat] > 0
            counts[name, "faults"] += any(fault["seat"] == seat for fault in line["faults"])
    rows = rows_of(run_arena("standings", finished_run.folder, "--format", "json"))

    assert {(name, key): rows[name][key] for name, key in counts} == counts
    assert [row["rating"] for row in rows.values()] == sorted((row["rating"] for row in rows.values()), reverse=True)
    assert all(row["low"] < row["rating"] < row["high"] for row in rows.values())


def test_the_export_is_in_order_and_has_goulashes_values_and_notes(finished_run):
    lines = export_of(finished_run.folder)
    places = [(line["match"], line["board"], line["rotation"], line.get("goulash", 0)) for line in lines]

    assert places == sorted(set(places))
    assert all(line["values"] == {"solo": 2} and line["variants"] == ["overtricks", "goulash"] for line in lines)
    assert any(note["text"] == "trick 1" for line in lines for note in line.get("notes", ()))
    before_goulash = next(lines[index - 1] for index, line in enumerate(lines) if line.get("goulash") == 1)
    assert [before_goulash[key] for key in ("contract", "bidders", "trump", "play")] == [None, [], None, []]


def test_a_reader_that_stops_early_causes_no_complaint(finished_run):
    with subprocess.Popen(
        [*ARENA, "export", finished_run.folder], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        run.stdout.close()
        assert run.stderr.read() == b""


def written(name, form):
    file = io.StringIO()
    write_standings(
        Standings([Standing(1, name, 0.0, -0.01, 0.01, 4), Standing(2, "idle", None, None, None)], 4, 8), form, file
    )
    return file.getvalue()


def test_a_name_stays_text_in_every_format():
    assert next(csv.DictReader(io.StringIO(written('=SUM(1,"2")', "csv"))))["name"] == '\'=SUM(1,"2")'
    assert r"| a\|\<b\>\*c\* |" in written("a|<b>*c*", "markdown")
    assert "[red]x :smile: \\x1b" in written("[red]x :smile: \x1b", "table")


def test_a_table_says_what_it_does_not_know():
    table = written("close", "table")

    assert "-0.010 to +0.010" in table
    assert "too few deals" in table
    assert "not complete: 4 of 8" in table


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("run.json", json.dumps({"format": 99}), "upgrade the arena"),
        ("run.json", "{", "damaged"),
        ("results.sqlite", "not a database", "damaged"),
    ],
)
def test_results_that_cannot_be_read_are_reported(finished_run, file, content, message):
    shutil.copytree(finished_run.folder, "copy")
    Path("copy", file).write_text(content)

    assert message in error_of("standings", "copy", status=1)
