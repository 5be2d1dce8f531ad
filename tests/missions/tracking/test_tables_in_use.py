"""A table of files after its run: corrected, filtered, added to and passed on."""

import io
import re

import openpyxl
import pytest

from missions.models import Mission, Run
from missions.tracking import cells
from research.models import Job
from tests.missions.pressing import button, words_of
from tests.missions.tracking.conftest import TABLE, Watch
from tests.missions.tracking.test_found_rows import FILES, cell_path, grid, make, table, uploads
from vault import records
from vault.models import Record

NOTICE = "the CSV and Excel files leave it out"
MARK = "left out of the files"


def sheets(ada, mission):
    file = ada.browser.get(f"/missions/{mission.pk}/table.xlsx").content
    return {each.title: list(each.values) for each in openpyxl.load_workbook(io.BytesIO(file))}


def files(ada, mission):
    return str(sheets(ada, mission)), ada.browser.get(f"/missions/{mission.pk}/table.csv").text


def note_of(title):
    return next(each for each in Record.objects.all() if records.read(each).title == title)


def run_again(ada, work, mission):
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()


def edit(ada, note, body):
    fields = {"title": "Tern", "kind": "note", "collection": note.collection.name}
    ada.submit(f"/notes/{note.pk}/edit/", body=body, **fields)


WAYS = {
    "marked": lambda ada, note: ada.submit(f"/notes/{note.pk}/mark/", never_share="yes"),
    "deleted": lambda ada, note: ada.submit(f"/notes/{note.pk}/delete/"),
    "its copy marked": lambda ada, note: ada.note("Copy", FILES["Tern.txt"], never_share=True),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_files_lose_a_withdrawn_document_at_once_and_keep_the_others(ada, work, way):
    mission = make(ada, work)
    ada.submit(cell_path(ada, mission, "Tern", 1), value="11 days", shown="10 days")
    ada.submit(cell_path(ada, mission, "Auk"), value="950", shown="900 EUR")
    marks = ("Tern", "1200", "excl. VAT", "10 days", "11 days")
    assert all(mark in file for file in files(ada, mission) for mark in marks)
    assert NOTICE not in ada.read(mission.get_absolute_url())

    WAYS[way](ada, note_of("Tern"))

    for file in files(ada, mission):
        assert [mark for mark in marks if mark in file] == []
        assert ("950" in file, "Delivery time: 3 weeks" in file) == (True, True)
    assert NOTICE in ada.read(mission.get_absolute_url())
    marked = ada.submit(f"/missions/{mission.pk}/table/rows/", filter=MARK).text
    assert (marked.count("<tr>"), words_of(marked).startswith(f"Tern {MARK}")) == (1, True)
    report = ada.browser.get(f"{Job.objects.get().get_absolute_url()}export/md")
    assert "1,200 EUR" in report.text, "as the notice says"
    run_again(ada, work, mission)
    assert NOTICE not in ada.read(mission.get_absolute_url())


def test_words_that_were_edited_out_leave_the_files_and_their_history(ada, work):
    mission = make(ada, work)
    edit(ada, note_of("Tern"), FILES["Tern.txt"].replace("1,200", "1,350"))
    page = ada.read(mission.get_absolute_url())
    assert (NOTICE in page, page.count(MARK)) == (True, 1)

    for __ in range(2):
        for file in files(ada, mission):
            assert ("1200" in file, "1,200" in file, "10 days" in file) == (False, False, True)
        run_again(ada, work, mission)
    assert all("1350" in file for file in files(ada, mission))


def test_an_emptied_cell_stays_empty_until_its_document_says_something_new(ada, work):
    mission = make(ada, work)
    path = cell_path(ada, mission, "Tern")
    ada.submit(path, value=" ", shown="1,200 EUR")

    for __ in range(2):
        assert grid(ada, mission)["Tern"] == [None, "10 days"]
        assert ("Tern", None, "10 days", "Emptied by hand: Price") in sheets(ada, mission)["Table"]
        assert "emptied by hand" in ada.read(mission.get_absolute_url())
        assert "was emptied by hand" in ada.read(path)
        run_again(ada, work, mission)
        work.wait(seconds=5)

    edit(ada, note_of("Tern"), FILES["Tern.txt"].replace("1,200", "1,350"))
    run_again(ada, work, mission)
    assert grid(ada, mission)["Tern"][0] == 1350


def test_an_emptied_cell_of_the_web_has_that_in_its_history(ada, work, vendor_says):
    vendor_says("Aira | 900 [cite: 1] | Seed [cite: 1]")
    watch = Watch(ada, work, table=TABLE, depth="standard", provider="gemini-deep-research")
    watch.next_day()
    work.wait(seconds=5)
    mission = Mission.objects.get()
    path = f"{watch.path}/table/{cells.token(mission, 'aira')}/{cells.token(mission, 'price')}/"

    ada.submit(path, value="", shown="900 EUR")

    assert watch.next_day()["items"] == []
    assert (watch.cell()["value"], watch.history()) == (None, [900, None])
    ada.submit(path, value="950", shown="")
    assert watch.cell()["value"] == 950


def test_the_count_of_values_follows_what_is_typed(ada, work):
    mission = make(ada, work)
    assert "Cells with a value: 5 of 10." in ada.read(mission.get_absolute_url())

    ada.submit(cell_path(ada, mission, "Skua", 1), value="6 weeks", shown="")

    page = ada.read(mission.get_absolute_url())
    assert ("Cells with a value: 6 of 10." in page, "5 of 10" in page) == (True, False)


def test_the_basis_is_on_the_first_sheet_and_the_filter_finds_what_is_shown(ada, work):
    mission = make(ada, work, objective="Price")

    assert ("Tern", 1200, "Price: Price excl. VAT") in sheets(ada, mission)["Table"]
    for words, name in {"excl. vat": "Tern", "something else": "Tart", "auk": "Auk"}.items():
        rows = ada.submit(f"/missions/{mission.pk}/table/rows/", filter=words).text
        assert (rows.count("<tr>"), words_of(rows).startswith(name)) == (1, True)


def test_documents_of_one_name_say_which_is_newer(ada, work):
    mission = make(ada, work, {"oak.txt": "Price: 900 EUR"}, objective="Price")
    work.wait(seconds=5)
    ada.submit(f"/tables/files/{mission.pk}/", uploads=uploads({"oak.txt": "Price: 850 EUR"}))
    work.until_idle()

    rows = [(name.partition(", added ")[0], each) for name, each in grid(ada, mission).items()]
    assert rows == [("oak (1 of 2", [900]), ("oak (2 of 2", [850])]
    names = [each["name"] for each in table(ada, mission)["found"]]
    assert [row[0] for row in sheets(ada, mission)["Table"][1:]] == names


def test_a_run_that_failed_is_tried_again_without_a_question(ada, work, web):
    ada.submit("/tables/papers/", objective="Exercise for low mood")
    work.until_idle()
    path = Mission.objects.get().get_absolute_url()

    for count in (2, 3):
        press = button(ada, path, "Run now")
        assert "Do it again?" not in press().text
        work.until_idle()
        assert Run.objects.filter(status="failed").count() == count


def test_a_document_on_another_subject_is_marked_and_gives_no_chance_value(ada, work):
    fences = {f"Bid {n}.txt": f"Oak fence\n\nThe price of the fence is €{n}00." for n in (7, 8, 9)}
    others = {"Soup.txt": "Leek soup\n\nThe price of a bowl is €3.", "Short.txt": "Price: €650"}
    mission = make(ada, work, fences | others, objective="Price")

    for __ in range(2):
        assert list(grid(ada, mission).values()) == [[700], [800], [900], [650], [None]]
        marked = [each["name"] for each in table(ada, mission)["found"] if each["remark"]]
        assert marked == ["Soup"]
        assert "The price of a bowl is €3." in ada.read(mission.get_absolute_url())
        run_again(ada, work, mission)


def test_a_figure_deep_in_a_sentence_passes_no_comparison(ada, work):
    times = {"Auk": "usually 2 weeks", "Tern": "open until the visit, which takes 1 day"}
    files = {f"{name}.txt": f"Delivery time: {time}" for name, time in times.items()}
    mission = make(ada, work, files, objective="Delivery time")

    rows = ada.submit(f"/missions/{mission.pk}/table/rows/", filter="< 3 weeks").text
    assert ("Auk" in rows, "Tern" in rows) == (True, False)


def test_working_days_are_compared_and_rows_that_cannot_be_are_counted(ada, work):
    times = {
        "Auk": "12 days",
        "Tern": "10 Werktage",
        "Skua": "11-12 working days",
        "Gull": "3 weeks",
        "Swan": "on request",
    }
    files = {f"{name}.txt": f"Delivery time: {time}" for name, time in times.items()}
    mission = make(ada, work, files | {"Coot.txt": "Hello."}, objective="Delivery time")
    [time] = re.findall(r'<option value="(\w+) falling', ada.read(mission.get_absolute_url()))

    def shown(wanted):
        rows = ada.submit(f"/missions/{mission.pk}/table/rows/", sort=time, filter=wanted).text
        hidden = re.findall(r"(\d) rows are hidden", rows)
        return " ".join([*re.findall(r'nofollow">(\w+)</a>', rows), *hidden])

    assert shown("") == "Auk Tern Skua Gull Swan Coot"
    assert shown("< 3 Wochen") == shown("< 21 days") == "Auk Tern Skua 2"
    assert shown("<= 10 business days") == "Auk Tern 2"
    assert shown("< 3 kg") == "6"


def test_the_first_sheet_says_why_a_doubtful_value_is_missing(ada, work):
    mission = make(ada, work, {"Auk.txt": "Due date: 04/05/2027"}, objective="Due date")

    remark = "Due date: 04/05/2027. It can be read in two ways."
    assert sheets(ada, mission)["Table"][1] == ("Auk", None, remark)


def test_the_report_says_that_it_lacks_the_corrections(ada, work):
    mission, notice = make(ada, work), "Your corrections are only in the table above"
    assert notice not in ada.read(mission.get_absolute_url())

    ada.submit(cell_path(ada, mission, "Auk"), value="950", shown="900 EUR")
    assert notice in ada.read(mission.get_absolute_url())


def test_the_values_of_a_new_column_are_news(ada, work):
    mission = make(ada, work, objective="Price")
    path = f"/missions/{mission.pk}/table/"
    version = re.search(r'name="version" value="(\w+)"', ada.read(path))[1]
    names = {"column-0-name": "Price", "column-1-name": "Warranty"}

    ada.submit(path, version=version, fill="", **names)
    work.until_idle()

    page = ada.read(mission.get_absolute_url())
    assert ("2 found for the first time" in page, "No change" in page) == (True, False)


def test_an_unsure_cell_is_told_by_the_filter_and_the_workbook(ada, work):
    texts = {"Auk.txt": "Delivery time: 3 weeks", "Tern.txt": "Ask us about the delivery time."}
    mission = make(ada, work, texts)
    column = cells.token(mission, mission.table.columns[1].key)

    rows = ada.submit(f"/missions/{mission.pk}/table/rows/", filter="weeks", column=column).text

    assert "1 row is hidden" in rows
    assert [row[-1] for row in sheets(ada, mission)["Table"][1:]] == [
        None,
        "Not sure: Delivery time",
    ]


def test_the_page_that_deletes_it_says_that_the_files_stay(ada, work):
    page = ada.read(f"/missions/{make(ada, work).pk}/delete/")

    assert ("Files from which a table was made" in page, "it watches" in page) == (True, False)
