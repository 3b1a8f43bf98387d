"""What a site does with files that are costly to open, and with many at once."""

import io
import zipfile

import openpyxl
import pytest
import xlwt
from cast import entrant
from django.urls import reverse
from hosts import bot_zip, zipped

from arena.site.class_lists.files import Row, Sheet, read_sheet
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


def test_a_workbook_is_opened_only_once_and_its_cells_are_kept_exactly(site):
    from arena.site.class_lists.drafts import Preview, start_draft

    book, file = xlwt.Workbook(), io.BytesIO()
    book.add_sheet("Class").write(2, 1, "Zo\u00eb\0")
    book.add_sheet("Notes")
    book.save(file)
    start_draft(site, "class.xls", file.getvalue())
    site.list_drafts.update(data=b"")

    assert Preview(site.list_drafts.get()).sheet == Sheet([Row(3, ["", "Zo\u00eb\0"])], False, ["Notes"])


def test_a_team_whose_file_is_being_opened_keeps_only_itself_waiting(site, monkeypatch):
    from arena.site.submissions import uploads

    ann, bob = entrant("ann"), entrant("bob")
    monkeypatch.setattr(uploads, "_PATIENCE_SECONDS", 0)
    with uploads.one_at_a_time(ann.team):
        assert (ann.send(bot_zip()).status_code, bob.send(bot_zip()).status_code) == (429, 201)

    assert not ann.team.uploads.exists()
    assert ann.send(zipped({"readme.txt": ""})).status_code == 400
    assert ann.send(bot_zip()).status_code == 201


def test_an_old_versions_files_keep_their_message(site):
    ann = entrant("ann")

    def send(message):
        return ann.post(reverse("upload", args=["cup"]), {"file": bot_zip(), "message": message}, follow=True).text

    assert "keeps its first message" not in send("")
    assert "keeps its first message" not in send("bids  boldly")
    assert "v1 keeps its first message, in place of" in send("back to the old one")
    assert site.teams.get(name="ann").versions.get().message == "bids boldly"
