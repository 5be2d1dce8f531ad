"""Tables that find their rows: in files, on the web and among papers."""

import io
import json
import re
import uuid
from contextlib import suppress
from datetime import date
from unittest import mock

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import QuerySet

from accounts import tokens
from accounts.models import Site, User
from missions.models import Mission
from missions.starters import is_a_watchs_objective
from research import engine_settings
from research.engine.sources.contract import Hit, Paper, Results
from research.models import Job, Report
from research.reports import statements
from research.tracking import reading
from tests.missions.pressing import button, words_of
from tests.missions.tracking.conftest import Watch
from tests.support import run_an_engine_job
from vault import records
from vault.models import Record

FILES = {
    "Auk.txt": "Price: 900 EUR\nDelivery time: 3 weeks\nWarranty: 2 years",
    "Tern.txt": "Price excl. VAT: 1,200 EUR\nDelivery time: 10 days\nWarranty: 5 years",
    "Skua.txt": "Price: GBP 80.00\n\nWe cannot name a delivery time yet.",
    "Tart.txt": "Prick the pastry all over.",
    "Broken.pdf": "%PDF-1.7 and no more",
}


def uploads(files):
    return [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]


def make(ada, work, files=FILES, **fields):
    fields = {"objective": "Price and delivery time", "agreed": "on"} | fields
    made = ada.submit("/tables/files/", uploads=uploads(files), **fields)
    assert made.redirect_chain, words_of(made.text)
    work.until_idle()
    return Mission.objects.latest("created_at")


def table(ada, mission, **options):
    return ada.api("GET", f"/missions/{mission.pk}/table", **options).json()


def grid(ada, mission, **options):
    rows = {}
    for cell in table(ada, mission, **options)["cells"]:
        rows.setdefault(cell["row"], []).append(cell["value"])
    return rows


def cell_path(ada, mission, row, place=0):
    line = re.search(rf">{row}</a>.*", ada.read(mission.get_absolute_url()))[0]
    return re.findall(r'href="([^"]+)" data-panel', line)[place]


@pytest.fixture
def cells_read(monkeypatch):
    read, by_code = [], reading._by_code

    def counted(lines, column, *rest):
        read.append((lines.document.page.title, column.name))
        return by_code(lines, column, *rest)

    monkeypatch.setattr(reading, "_by_code", counted)
    return read


def test_a_file_in_another_language_or_with_one_near_passage_is_not_called_a_stray(ada, work):
    files = {
        "Auk.txt": "This is our offer for the boat.\nPrice: 900 EUR\nWarranty: 2 years",
        "Tern.txt": "Wir bieten Ihnen das Boot gern an, und melden uns in der nächsten Woche.",
        "Skua.txt": "We cannot name a delivery time yet.",
    }

    mission = make(ada, work, files, objective="Price, colour, warranty and delivery time")

    assert [each["remark"] for each in table(ada, mission)["found"]] == [None, None, None]


def test_every_file_is_a_row_and_says_what_is_wrong_with_it(ada, work):
    mission = make(ada, work)

    assert grid(ada, mission) == {
        "Auk": [900, "3 weeks"],
        "Broken.pdf": [None, None],
        "Skua": [80, None],
        "Tart": [None, None],
        "Tern": [1200, "10 days"],
    }
    found = table(ada, mission)
    remarks = {each["name"]: each["remark"] for each in found["found"]}
    assert remarks["Tart"] == "seems to be about something else"
    assert remarks["Broken.pdf"].startswith("Could not be read.")
    assert "not yet" not in ada.read(mission.get_absolute_url())
    cells = {(each["row"], each["column"]): each for each in found["cells"]}
    assert cells["Skua", "Delivery time"]["quote"] == "We cannot name a delivery time yet."
    assert (cells["Tern", "Price"]["basis"], cells["Skua", "Price"]["unit"]) == (
        "Price excl. VAT",
        "GBP",
    )
    panel = ada.read(cell_path(ada, mission, "Tern"))
    opened = ada.read(
        re.search(r'href="[^"]*(/notes/[^"#]+)', panel.partition("<blockquote")[2])[1]
    )
    assert '<mark id="place">Price excl. VAT: 1,200 EUR' in opened


def test_the_run_waits_for_the_import(ada, work):
    ada.submit("/tables/files/", uploads=uploads(FILES), objective="Price", agreed="on")
    run_an_engine_job()
    assert Job.objects.get().state == "running"

    work.until_idle()
    assert len(grid(ada, Mission.objects.get())) == len(FILES)


def test_nothing_is_stored_without_consent_and_the_same_files_make_a_second_table(ada, work):
    refused = ada.submit("/tables/files/", uploads=uploads(FILES), objective="Price")
    work.until_idle()
    assert ("Tick this" in refused.text, Record.objects.count()) == (True, 0)

    first, second = make(ada, work), make(ada, work)
    assert first != second
    assert grid(ada, first) == grid(ada, second)


def test_only_new_columns_and_files_are_read_and_a_correction_stays(ada, work, cells_read):
    mission = make(ada, work)
    ada.submit(cell_path(ada, mission, "Skua", 1), value="6 weeks", shown="")
    ada.submit(cell_path(ada, mission, "Auk"), value="950", shown="900 EUR")
    path = f"/missions/{mission.pk}/table/"
    version = re.search(r'name="version" value="(\w+)"', ada.read(path))[1]
    names = {f"column-{n}-name": e for n, e in enumerate(["Price", "Delivery time", "Warranty"])}
    cells_read.clear()

    ada.submit(path, version=version, fill="", **names)
    work.until_idle()
    assert sorted(cells_read) == [(name, "Warranty") for name in ("Auk", "Skua", "Tart", "Tern")]

    cells_read.clear()
    ada.submit(f"/tables/files/{mission.pk}/", uploads=uploads({"Gull.txt": "Price: 7 EUR"}))
    work.until_idle()
    rows = grid(ada, mission)
    assert {name for name, _ in cells_read} == {"Gull"}
    assert ">950 EUR" in ada.read(mission.get_absolute_url()).replace("<ins", "")
    assert (rows["Auk"], rows["Skua"][1], rows["Gull"][0]) == (
        [950, "3 weeks", "2 years"],
        "6 weeks",
        7,
    )
    changes = ada.api("GET", f"/missions/{mission.pk}").json()["runs"][0]["changes"]["items"]
    assert [(each["text"], each["new"]) for each in changes] == [("New row", "Gull")]


def test_a_workbook_shows_a_correction_and_names_the_files(ada, work):
    mission = make(ada, work)
    ada.submit(cell_path(ada, mission, "Auk"), value="950", shown="900 EUR")

    file = ada.browser.get(f"/missions/{mission.pk}/table.xlsx").content
    table, history, evidence = (list(s.values) for s in openpyxl.load_workbook(io.BytesIO(file)))

    assert [row[0] for row in table if row[-1] == "Entered by hand: Price"] == ["Auk"]
    assert {row[5] for row in history + evidence if row[0] == "Tern"} == {"Tern"}


def test_a_cell_that_broke_says_so_and_is_read_again(ada, work, cells_read):
    by_code = reading._by_code

    def breaking(lines, *rest):
        return by_code(lines, *rest) if lines.document.page.title != "Auk" else 1 / 0

    with mock.patch.object(reading, "_by_code", breaking):
        mission = make(ada, work, {name: FILES[name] for name in ("Auk.txt", "Tart.txt")})
    row = re.search(r">Auk</a>.*?</tr>", ada.read(mission.get_absolute_url()), re.DOTALL)[0]
    assert (row.count("could not be read"), "something else" in row) == (2, False)
    assert "could not read this cell" in ada.read(cell_path(ada, mission, "Auk"))
    report = Report.objects.get().content
    assert (report.text.count("could not be read"), len(report.notices)) == (2, 1)

    cells_read.clear()
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    assert cells_read == [("Auk", "Price"), ("Auk", "Delivery time")]
    assert grid(ada, mission)["Auk"] == [900, "3 weeks"]


@pytest.mark.slow
def test_two_hundred_documents_survive_a_kill_with_no_cell_read_twice(ada, work, cells_read, model):
    files = {f"Bid {n}.txt": f"It was {n + 500} EUR.\n\nIt is {n + 100} EUR." for n in range(200)}

    def answer(call):
        return json.dumps({"answer": re.search(r"It is (\d+ EUR)", str(call))[1], "passage": 2})

    model.script["write"] = answer
    ada.submit("/tables/files/", uploads=uploads(files), objective="Price", agreed="on")
    read = reading.CellReader.read

    def dying(*arguments):
        if len(cells_read) == 120:
            raise SystemExit
        return read(*arguments)

    with mock.patch.object(reading.CellReader, "read", dying), suppress(SystemExit):
        work.once()
    assert len(model.calls) == 120
    work.until_idle()

    assert grid(ada, Mission.objects.get()) == {f"Bid {n}": [n + 100] for n in range(200)}
    assert (len(cells_read), len(model.calls)) == (200, 200)


def test_titles_and_quotes_stay_private_and_go_with_a_withdrawn_note(ada, work):
    mission = make(ada, work)
    public = tokens.issue_api_token(ada.user, name="public")
    assert table(ada, mission, token=public) == {"cells": [], "found": []}
    for path in ("", "/table.csv"):
        assert "Tern" not in ada.api("GET", f"/missions/{mission.pk}{path}", token=public).text
    assert "cannot be shared by link" in ada.read(mission.get_absolute_url())

    Record.objects.filter(
        pk=next(r.pk for r in Record.objects.all() if records.read(r).title == "Tern")
    ).update(never_share=True)
    assert table(ada, mission) == {"cells": [], "found": []}

    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    assert "Tern" not in json.dumps(table(ada, mission))
    assert grid(ada, mission)["Auk"] == [900, "3 weeks"]
    assert "that have no row: 1" in ada.read(mission.get_absolute_url())


def test_rows_are_sorted_and_filtered_by_their_values(ada, work):
    mission = make(ada, work)
    price, time = re.findall(r'<option value="(\w+) falling', ada.read(mission.get_absolute_url()))

    def shown(**asked):
        rows = ada.submit(f"/missions/{mission.pk}/table/rows/", **asked).text
        return re.findall(r'nofollow">(\w+)</a>', rows) or words_of(rows).strip()

    assert shown(sort=time)[:2] == ["Tern", "Auk"]
    assert shown(sort=f"{price} falling")[:3] == ["Tern", "Auk", "Skua"]
    assert shown(column=price, filter="< 1000 EUR") == ["Auk"]
    assert shown(column=time, filter="<= 2 weeks") == ["Tern"]
    assert shown(filter="sku") == ["Skua"]
    assert shown(filter="gannet") == "No row matches."
    assert shown(column=price, filter="< soon").startswith("To compare")


def test_the_workbook_has_currencies_remarks_and_evidence(ada, work):
    mission = make(ada, work, FILES | {"Odd.txt": "Delivery time: =1+1 days"})
    book = openpyxl.load_workbook(
        io.BytesIO(ada.browser.get(f"/missions/{mission.pk}/table.xlsx").content)
    )

    rows = {row[0].value: row for row in book["Table"].iter_rows()}
    assert (rows["Skua"][1].value, rows["Skua"][1].number_format) == (80, '#,##0.00 "GBP"')
    assert rows["Tart"][3].value == "seems to be about something else"
    assert (rows["Odd"][2].value, rows["Odd"][2].data_type) == ("=1+1 days", "s")
    evidence = [row[:5] for row in book["Evidence"].iter_rows(values_only=True)]
    assert (
        "Tern",
        "Price",
        "1,200 EUR",
        "Price excl. VAT",
        "Price excl. VAT: 1,200 EUR",
    ) in evidence


def test_columns_that_the_person_has_edited_are_not_proposed_anew(ada):
    path, typed = "/tables/files/columns/", {"objective": "Price and due date"}
    assert "Price (money)\nDue date (date)" in ada.submit(path, columns="", **typed).text
    assert ada.submit(path, columns="Cost", proposed="Price", **typed).status_code == 204


def pumps(web, *more):
    rows = [("Tern Breeze 8", 8, "yes"), ("Auk Gale 14", 14, "yes"), ("Skua Mist 6", 6, "?"), *more]
    cells = "".join(
        f"<tr><td>{name}</td><td>{kw} kW</td><td>{sold}</td></tr>" for name, kw, sold in rows
    )
    head = "<tr><th>Model</th><th>Output</th><th>Sold in Denmark</th></tr>"
    return web.publish(
        "Heat pumps in Denmark",
        "We list each heat pump that we know of, with its output.",
        f"<table>{head}{cells}</table>",
    )


def test_it_finds_rows_rejects_with_a_quote_and_tells_of_a_new_one(ada, work, web):
    pumps(web)
    sale = "<p>Price: <del>7,000 EUR</del> 6,400 EUR</p>"
    web.publish("Tern Breeze 8", "The heat pump for small houses.", sale, host=1)
    brief = "Find every heat pump under 10 kW that is sold in Denmark, with its price"
    ada.submit("/tables/things/", objective=brief, every_hours=24)
    work.until_idle()
    mission = Mission.objects.get()

    assert grid(ada, mission) == {"Tern Breeze 8": [6400, True, True]}
    found = {each["name"]: each for each in table(ada, mission)["found"]}
    assert (found["Auk Gale 14"]["standing"], "14 kW" in found["Auk Gale 14"]["quote"]) == (
        "rejected",
        True,
    )
    assert "settles “Is sold in Denmark”" in found["Skua Mist 6"]["remark"]
    assert "There may be others" in ada.read(mission.get_absolute_url())

    def next_day():
        work.wait(days=1)
        work.until_idle()
        changes = ada.api("GET", f"/missions/{mission.pk}").json()["runs"][0]["changes"]
        return [(each["text"], each["new"]) for each in changes["items"]]

    assert next_day() == []
    pumps(web, ("Gull Calm 5", 5, "yes"))
    assert next_day() == [("New row", "Gull Calm 5")]
    ada.submit(f"/missions/{mission.pk}/suggested-row/", name="Gull Calm 5", decline="")
    ada.submit(f"/missions/{mission.pk}/suggested-row/", name="Skua Mist 6")
    assert [each for each in next_day() if "row" in each[0]] == []
    assert set(grid(ada, mission)) == {"Tern Breeze 8", "Skua Mist 6"}


def test_without_a_chat_model_a_heading_is_no_row_until_the_person_says_so(ada, work, web):
    web.publish(
        "4.2. Pump Care",
        "Every heat pump needs some care, and its price says little about how much.",
        "<h2>Winter Storage</h2><p>Price: 40 EUR</p><h2>4.3. Spare Parts</h2><p>Ask us.</p>",
    )
    ada.submit("/tables/things/", objective="Find every heat pump, with its price")
    work.until_idle()
    mission = Mission.objects.get()

    found = [(each["name"], each["standing"]) for each in table(ada, mission)["found"]]
    assert (grid(ada, mission), found) == ({}, [("Winter Storage", "unconfirmed")])
    assert "No row could be confirmed. A chat model" in ada.read(mission.get_absolute_url())

    button(ada, mission.get_absolute_url(), "Make it a row anyway")()
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    assert list(grid(ada, mission)) == ["Winter Storage"]
    assert "No row could be" not in Mission.objects.get().listing.summary


def test_a_row_stays_when_its_page_no_longer_says_what_it_is(ada, work, web):
    web.publish("Tern Breeze 8", "The Tern Breeze 8 is a heat pump for flats.", "Price: 900 EUR")
    ada.submit("/tables/things/", objective="Find every heat pump, with its price")
    work.until_idle()
    mission = Mission.objects.get()

    web.publish("Tern Breeze 8", "Ask us about any heat pump for flats.", "Price: 800 EUR")
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    assert grid(ada, mission) == {"Tern Breeze 8": [800]}


def test_a_name_that_the_model_invents_is_no_candidate(ada, work, web, model):
    pumps(web)
    model.script["write"] = json.dumps(
        {"names": ["Tern Breeze 8", "Phantom 3"], "answer": "unknown"}
    )
    columns = [{"name": "Under 10 kW", "type": "yesno", "condition": True}]
    watch = Watch(
        ada,
        work,
        objective="Heat pumps in Denmark",
        depth="standard",
        provider="engine",
        table={"rowsFrom": "web", "columns": columns},
    )
    watch.next_day()

    assert [each["name"] for each in table(ada, Mission.objects.get())["found"]] == [
        "Tern Breeze 8"
    ]


def test_a_vendor_cannot_be_asked_for_rows(ada):
    asked = {"rowsFrom": "web", "columns": [{"name": "Price", "type": "money"}]}
    body = {
        "objective": "Pumps",
        "depth": "standard",
        "provider": "gemini-deep-research",
        "table": asked,
    }
    refused = ada.api("POST", "/missions", body)
    assert (refused.status_code, "own engine" in refused.text) == (422, True)


def test_papers_are_merged_screened_and_counted(ada, work, web, monkeypatch):
    def hit(name, title, abstract, **facts):
        paper = Paper(("Ann Lee",), abstract=abstract, year=2024, **facts)
        return Hit(f"{web.url}/{name}", title, published=date(2024, 5, 1), paper=paper)

    full = web.publish(
        "Walking",
        "We followed them all through the year.",
        "Sample size: 412",
        "Randomised: yes",
        listed=False,
    )
    hits = (
        hit("pre", "Walking for low mood", "Randomised: yes", is_preprint=True, full_text_url=full),
        hit("pub", "Walking for low mood", "Randomised: yes", doi="10.1/w", venue="Mood"),
        hit("cohort", "Swimming for low mood", "Randomised: no"),
        hit("gone", "Rowing for low mood", "Sample size: 30", doi="10.1/r", is_retracted=True),
    )
    index = mock.Mock(["id", "name", "is_scholarly", "search"], id="openalex", is_scholarly=True)
    index.name, index.search = "Index", lambda query: Results(hits)
    monkeypatch.setattr(engine_settings, "source", lambda listing: index)

    ada.submit(
        "/tables/papers/",
        objective="Exercise for low mood",
        columns="Sample size (number)\nRandomised (condition)",
    )
    work.until_idle()
    mission = Mission.objects.get()

    assert grid(ada, mission) == {
        "Walking for low mood": ["2024", "Mood", "10.1/w", False, 412, True],
        "Rowing for low mood": ["2024", None, "10.1/r", True, 30, None],
    }
    cells = table(ada, mission)["cells"]
    assert [each["restsOn"] for each in cells if each["column"] == "Sample size"] == [
        "full_text",
        "abstract",
    ]
    page = words_of(ada.read(mission.get_absolute_url()))
    assert "Found: 4 records of 3 works. Excluded: 1. Kept: 2." in page
    said = statements.of_content(Report.objects.earliest("created_at").content)
    assert [e.text for e in said if e.has_an_uncited_figure and not e.is_row] == []
    assert "Swimming for low mood. It does not meet “Randomised”." in " ".join(page.split())
    assert "Retracted. Nothing that was read settles “Randomised”." in page

    button(ada, mission.get_absolute_url(), "Make it a row anyway")()
    assert "Swimming for low mood" in grid(ada, mission)
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    assert grid(ada, mission)["Swimming for low mood"] == ["2024", None, None, False, None, False]
    page = ada.read(mission.get_absolute_url())
    assert ("Left out" in page, "New row" in page, "does not meet" in page) == (False, False, True)


def test_a_table_of_papers_needs_a_scholarly_source(ada, work, web):
    ada.submit("/tables/papers/", objective="Exercise for low mood")
    work.until_idle()
    assert "no scholarly source" in ada.read(Mission.objects.get().get_absolute_url())


def test_figures_are_shown_and_typed_in_german(ada, work):
    mission = make(ada, work)
    path, german = cell_path(ada, mission, "Tern"), {"Accept-Language": "de"}
    assert ">1.200 EUR" in ada.browser.get(mission.get_absolute_url(), headers=german).text

    ada.browser.post(path, {"value": "1.250,50 EUR", "shown": "1.200 EUR"}, headers=german)

    assert grid(ada, mission)["Tern"][0] == 1250.5


def test_a_german_watch_and_workbook_are_in_german(ada, work, web):
    german = {"Accept-Language": "de"}
    book = ada.browser.get(f"/missions/{make(ada, work).pk}/table.xlsx", headers=german).content
    history = openpyxl.load_workbook(io.BytesIO(book)).worksheets[1]
    assert next(history.values)[:4] == ("Name", "Spalte", "Wert", "Einheit")

    fields = {"pages": pumps(web), "repeat": "once", "once": uuid.uuid4()}
    ada.browser.post("/missions/new/page/", fields, headers=german)
    watch = Mission.objects.latest("created_at")
    assert watch.brief.objective == "Melde, wenn sich diese Seiten ändern."
    assert ("Melde" in watch.title, is_a_watchs_objective(watch.brief.objective)) == (False, True)


def test_a_row_says_that_only_the_start_of_its_file_was_read(ada, work):
    mission = make(
        ada, work, {"Long.txt": f"Price: 5 EUR\n\n{' ' * 400_000}x\n\nDelivery time: 2 days"}
    )

    assert grid(ada, mission) == {"Long": [5, None]}
    assert "Only its first 400,000 characters" in table(ada, mission)["found"][0]["remark"]


def test_a_new_table_locks_its_owner_before_the_site_as_a_run_does(ada, monkeypatch):
    """In the other order, it and "Run now" in another tab could deadlock on PostgreSQL."""
    locked, lock = [], QuerySet.select_for_update

    def noting(rows, **options):
        locked.append(rows.model)
        return lock(rows, **options)

    monkeypatch.setattr(QuerySet, "select_for_update", noting)

    ada.submit("/tables/files/", uploads=uploads(FILES), objective="Price", agreed="on")

    assert locked.index(User) < locked.index(Site)
