"""What a site does with files that are costly to open, and with many at once."""

import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import openpyxl
import pytest
from cast import entrant
from django.urls import reverse
from hosts import bot_zip

from arena.site.class_lists.files import Row, read_sheet
from arena.site.opening import LINE, PLACES, Line
from arena.site.refusal import Refused

CELL = b'<c t="s"><v>0</v></c>'


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def one_text_in_every_cell(text, cells):
    """A workbook stores each text once, however many cells show it."""
    space = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    kind = b"application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    with zipfile.ZipFile(io.BytesIO(saved(openpyxl.Workbook()))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    listed = b'<Override PartName="/xl/sharedStrings.xml" ContentType="%s"/></Types>' % kind
    files["[Content_Types].xml"] = files["[Content_Types].xml"].replace(b"</Types>", listed)
    files["xl/sharedStrings.xml"] = b"<sst %s><si><t>%s</t></si></sst>" % (space, text)
    files["xl/worksheets/sheet1.xml"] = b"<worksheet %s><sheetData><row>%s</row></sheetData></worksheet>" % (
        space,
        CELL * cells,
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("ending", "reason"),
    [(b" ", "more than 256 MB of memory"), (b"", "more than 10 MB of text")],
    ids=["copied for each cell", "left for the web worker to copy"],
)
def test_a_small_workbook_that_holds_much_is_refused(ending, reason):
    with pytest.raises(Refused, match=reason):
        read_sheet(one_text_in_every_cell(b"x" * 1_500_000 + ending, 250))


def test_a_formatted_cell_in_the_last_row_is_not_a_person():
    book = openpyxl.Workbook()
    book.active.append(["Ann Lee", 0])
    book.active.cell(1_048_576, 1).font = openpyxl.styles.Font(bold=True)

    assert read_sheet(saved(book)).rows == [Row(1, ["Ann Lee", "0"])]


def test_a_rush_of_sound_files_is_all_taken_a_few_at_a_time():
    line, start, inside = Line(places=2, patience_seconds=60), threading.Barrier(20), []

    def send(sender):
        start.wait()
        with line.place_for(sender):
            inside.append(sender)
            seen = list(inside)
            inside.remove(sender)
        return len(seen)

    with ThreadPoolExecutor(20) as threads:
        assert max(threads.map(send, range(20))) <= 2


def test_a_sender_has_one_place_and_a_line_that_stands_still_takes_no_more():
    line = Line(places=2, patience_seconds=0)

    with line.place_for("ann"):
        with pytest.raises(Refused), line.place_for("ann"):
            pass
        with line.place_for("bob"), pytest.raises(Refused), line.place_for("cy"):
            pass
        with pytest.raises(ValueError, match="damaged"), line.place_for("bob"):
            raise ValueError("damaged")
        with line.place_for("cy"):
            pass


def test_an_upload_that_finds_no_place_is_told_so_and_costs_nothing(site, monkeypatch):
    ann = entrant("ann")
    monkeypatch.setattr(LINE, "_patience_seconds", 0)
    with ExitStack() as others:
        for other in range(PLACES):
            others.enter_context(LINE.place_for(other))
        answer = ann.send(bot_zip())

    assert (answer.status_code, site.teams.get(name="ann").uploads.count()) == (503, 0)
    assert ann.send(bot_zip()).status_code == 201


def test_an_old_versions_files_keep_their_message(site):
    ann = entrant("ann")

    def send(message):
        return ann.post(reverse("upload", args=["cup"]), {"file": bot_zip(), "message": message}, follow=True).text

    assert "keeps its first message" not in send("")
    assert "keeps its first message" not in send("bids  boldly")
    assert "v1 keeps its first message, in place of" in send("back to the old one")
    assert site.teams.get(name="ann").versions.get().message == "bids boldly"
