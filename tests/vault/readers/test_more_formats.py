"""Spreadsheets, slides, books, emails, and the exports of note-taking apps."""

import datetime
import io
import json
from email.message import EmailMessage

import openpyxl
import pptx
import pytest
from openpyxl.comments import Comment
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.vault.readers.builders import cause, note, read, with_first_entry, zip_of
from vault.readers import ImportRefused

TABLE = "| Port | Fee |\n| --- | --- |\n| Holm | 4,5 |\n| Vik | 12 |"
ID = "0f" * 16


def saved(document):
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


def workbook(*rows):
    book = openpyxl.Workbook()
    for each in rows:
        book.active.append(each)
    return book


@pytest.mark.parametrize(
    "text",
    [
        'Port,Fee\nHolm,"4,5"\nVik,12\n',
        "Port;Fee\r\nHolm;4,5\r\nVik;12",
        "\ufeffsep=;\nPort;Fee\n\nHolm;4,5\n;\nVik;12\n\n",
        "Port\tFee\t\nHolm\t4,5\t\nVik\t12\t\n",
        'Port, Fee\nHolm, "4,5"\nVik, 12\n',
    ],
)
def test_a_csv_file_is_one_table_however_it_was_saved(text):
    assert note("Fees.csv", text).body == TABLE


def test_a_title_above_the_header_is_no_header():
    assert (
        note("a.csv", "Harbour fees;\n\nPort;Fee\nHolm;4,5\nVik;12").body
        == f"Harbour fees\n\n{TABLE}"
    )


def test_a_csv_file_that_cannot_be_trusted_names_the_line():
    assert "line 2" in cause("a.csv", 'Port,Fee\n"Holm,4\nVik,12\n')
    assert "line 3 has more cells" in read("a.csv", "Port,Fee\nVik,12\nHolm,4,5\n")[1].cause


def test_a_workbook_gives_each_sheet_with_the_values_that_excel_shows():
    book = workbook(
        ["Harbour fees"],
        [],
        ["Port", "Since", "Fee", "Rise", "Code"],
        ["Holm", datetime.date(2026, 3, 1), 0.1 + 0.2, 0.07, 815],
        [None, None, "=C4*2", None, 2_500_000],
    )
    sheet = book.active
    sheet.merge_cells("A1:E1")
    sheet.merge_cells("A4:A5")
    formats = {"C4": "#,##0.00 [$€-407]", "D4": "0%", "E4": "00000", "E5": '0.0,,"m"'}
    for place, format in formats.items():
        sheet[place].number_format = format
    sheet["A4"].comment = Comment("Ask first", "")
    book.create_sheet("Far")["XFD1048576"] = "stray"

    found, listed = read("a.xlsx", saved(book))

    assert found.body.split("\n") == [
        *("## Sheet", "", "Harbour fees", ""),
        *("| Port | Since | Fee | Rise | Code |", "| --- | --- | --- | --- | --- |"),
        "| Holm (comment: Ask first) | 2026-03-01 | 0.3 € | 7% | 00815 |",
        "| Holm (comment: Ask first) |  |  |  | 2.5 m |",
        *("", "## Far", "", "| stray |", "| --- |"),
    ]
    assert listed.cause == "The text went in, without 1 uncalculated formula."


def test_slides_keep_their_tables_chart_data_and_notes():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Fees"
    table = slide.shapes.add_table(3, 2, 0, 10, 99, 99).table
    for place, text in {
        (0, 0): "Port",
        (0, 1): "Fee",
        (1, 0): "Holm",
        (1, 1): "4",
        (2, 1): "5",
    }.items():
        table.cell(*place).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    data = CategoryChartData()
    data.categories = ["May", "June"]
    data.add_series("Boats", [3, 7.5])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 20, 99, 99, data)
    slide.notes_slide.notes_text_frame.text = "Speak slowly."

    assert note("a.pptx", saved(deck)).body.split("\n\n") == [
        "## Slide 1: Fees",
        "| Port | Fee |\n| --- | --- |\n| Holm | 4 |\n| Holm | 5 |",
        "| Chart | Boats |\n| --- | --- |\n| May | 3 |\n| June | 7.5 |",
        "Speaker's notes: Speak slowly.",
    ]


def test_slides_say_which_extra_they_need(monkeypatch):
    monkeypatch.setattr("filetext.slides.find_spec", lambda name: None)
    assert "documents" in cause("a.pptx", saved(pptx.Presentation()))


def book(**more):
    package = """<package xmlns="http://www.idpf.org/2007/opf"><metadata><title>Tides</title></metadata>
    <manifest><item id="a" href="text/a%201.xhtml"/><item id="z" href="z.xhtml"/></manifest>
    <spine><itemref idref="z"/><itemref idref="a"/></spine></package>"""
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="b/p.opf"/></container>',
        "b/p.opf": package,
        "b/text/a 1.xhtml": "<p>Then the flood.</p>",
        "b/z.xhtml": "<h1>Ebb</h1>",
    }
    return zip_of(files | more)


def test_a_book_is_read_in_the_order_of_its_spine():
    found = note("a.epub", book())
    assert (found.title, found.body) == ("Tides", "# Ebb\n\nThen the flood.")
    assert "DRM" in cause("a.epub", book(**{"META-INF/encryption.xml": '<a URI="b/z.xhtml"/>'}))


def test_an_email_keeps_its_table_and_names_its_attachments():
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Gebühren", "Hafen <port@example.org>"
    mail["Date"] = "Sun, 1 Mar 2026 23:30:00 -0500"
    mail.set_content("Port Fee Holm 4,5")
    rows = "<tr><td>Port<td>Fee<tr><td>Holm<td>4,5<tr><td>Vik<td>12"
    mail.add_alternative(f"<table>{rows}</table>", subtype="html", charset="iso-8859-15")
    mail.add_attachment(b"%PDF", "application", "pdf", filename="Terms.pdf")

    found, listed = read("2026-01-05 saved.eml", bytes(mail))

    assert (found.title, found.date, found.is_journal) == (
        "Gebühren",
        datetime.date(2026, 3, 1),
        False,
    )
    assert found.body.startswith(f"{TABLE}\n\nFrom: Hafen <port@example.org>")
    assert "Terms.pdf" in listed.cause


@pytest.mark.parametrize("suffix", ["xlsx", "pptx", "epub"])
def test_a_bomb_or_a_damaged_file_is_refused(suffix):
    bomb = with_first_entry(zip_of({"a.xml": "<a/>"}), size=2**30)
    assert "too large" in cause(f"a.{suffix}", bomb)
    assert "damaged" in cause(f"a.{suffix}", "text")
    assert "damaged" in cause(f"a.{suffix}", zip_of({"a.xml": "<a/>"}))


def test_a_merge_of_a_whole_sheet_is_refused():
    sheet = '<worksheet><mergeCell ref="A1:XFD1048576"/></worksheet>'
    assert "1,000,000 cells" in cause("a.xlsx", zip_of({"xl/worksheets/sheet1.xml": sheet}))


def test_notion_is_read_as_it_was_downloaded():
    parts = {
        "Export-a-Part-1.zip": zip_of(
            {f"Boat {ID}.md": "Sand it.", f"Boat {ID}/Fees {ID}.csv": "a,b"}
        ),
        "Export-a-Part-2.zip": zip_of({f"2026-03-01 {ID}.html": "<p>Launched.</p>"}),
    }
    found = read("Export.zip", zip_of(parts))
    assert [(each.title, each.is_journal) for each in found] == [
        ("Boat", False),
        ("Fees", False),
        ("2026-03-01", True),
    ]


def test_zips_inside_a_zip_count_towards_the_limit():
    half = with_first_entry(zip_of({"a.md": "x"}), size=110 * 2**20)
    with pytest.raises(ImportRefused, match="200 MB"):
        read("a.zip", zip_of({"b.zip": half, "c.zip": half}))


@pytest.mark.parametrize("name", ["Backup.bear2bk", "a.zip", "a.textpack"])
def test_text_bundles_are_named_after_their_folders_and_the_trash_stays_out(name):
    files = {
        "B/Boat.textbundle/text.markdown": "Sand it.",
        "B/Boat.textbundle/info.json": '{"version": 2}',
        "B/Old.textbundle/text.md": "Sell it.",
        "B/Old.textbundle/info.json": '{"net.shinyfrog.bear": {"trashed": 1}}',
    }
    found, trashed = read(name, zip_of(files))
    assert (found.title, found.body, "trash" in trashed.cause) == ("Boat", "Sand it.", True)


def test_google_keep_gives_each_note_once_with_its_ticks():
    kept = {
        "title": "",
        "listContent": [{"text": "Rope", "isChecked": True}, {"text": "Tar", "isChecked": False}],
        "labels": [{"name": "boat"}],
        "createdTimestampUsec": 1_772_359_200_000_000,
    }
    files = {
        "Takeout/Keep/a.json": json.dumps(kept),
        "Takeout/Keep/a.html": "<p>Rope Tar</p>",
        "Takeout/Keep/b.json": json.dumps({"textContent": "Old", "isTrashed": True}),
    }
    found, trashed = read("takeout.zip", zip_of(files))
    assert (found.title, found.body) == ("Rope", "- [x] Rope\n- [ ] Tar\n\ntags: boat")
    assert (found.date, "trash" in trashed.cause) == (datetime.date(2026, 3, 1), True)


def test_roam_gives_a_note_for_each_page_with_blocks():
    nested = {"string": "{{[[DONE]]}} Sand", "uid": "s1", "children": [{"string": "twice"}]}
    pages = [
        {"title": "Boat", "children": [nested]},
        {"title": "March 1st, 2026", "children": [{"string": "Did ((s1))"}]},
        {"title": "Only linked to"},
    ]
    boat, day = read("roam.json", json.dumps(pages))
    assert (boat.body, boat.is_journal) == ("- [x] Sand\n  - twice", False)
    assert (day.body, day.date, day.is_journal) == (
        "- Did [x] Sand",
        datetime.date(2026, 3, 1),
        True,
    )
