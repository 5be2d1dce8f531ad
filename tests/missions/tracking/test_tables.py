import csv
import io
import json
import re

import pytest
from openpyxl import load_workbook

from accounts import tokens
from missions.models import Cell, Mission
from research.models import Job
from tests.forms import OpenForm
from tests.missions.tracking.conftest import TABLE, Watch, told
from tests.support import database_dump


@pytest.fixture
def watch(ada, work):
    return Watch(ada, work, depth="standard", table=TABLE)


@pytest.fixture
def priced(watch, vendor_says):
    """Runs a day on which the vendor gives this price for the Aira."""

    def run(price, *more):
        vendor_says(f"Aira | {price} [cite: 1] | Series B [cite: 1]", *more)
        return watch.next_day()

    return run


def cell_path(watch):
    return re.search(r'href="([^"]*)" data-panel', watch.page())[1]


def test_a_vendors_runs_give_the_history_and_one_alert_for_each_change(watch, priced, alerts, sim):
    days = [priced(each) for each in ("22,900", "22.900 €", "21,900", "not found", "€19.9k")]

    assert "Columns: Name | Price (EUR) | Stage\nRows: Aira; Borealis" in sim.runs[0].text
    assert [day["changed"] for day in days] == [False, False, True, False, True]
    assert told(days[2]) == [("Aira › Price", "22,900 EUR", "21,900 EUR")]
    assert (days[3]["items"], days[3]["unread"]) == ([], ["Aira › Price"])
    cell = watch.cell()
    assert (cell["value"], cell["unit"], cell["url"]) == (19900, "EUR", "https://aira.example/")
    assert (watch.history(), cell["history"][-1]["runId"]) == (
        [22900, 21900, 19900],
        watch.run()["id"],
    )
    assert (watch.cell("Borealis")["value"], len(sim.runs)) == (None, 5)
    assert [mail["Subject"].partition(": ")[2] for mail in alerts][1:] == [
        "Aira › Price: 22,900 EUR → 21,900 EUR",
        "Heat pump prices: A run may have missed a change. Not every tracked value was found.",
        "Aira › Price: 21,900 EUR → 19,900 EUR",
    ]
    assert "<del>21,900</del> → <ins>19,900</ins><svg" in watch.page()
    assert not re.search("Aira|19,?900", database_dump())


def test_a_value_needs_a_source_and_one_that_is_not_found_keeps_its_age(watch, priced, vendor_says):
    priced("22,900")
    vendor_says("Aira | 9,900 | Seed")
    watch.next_day()

    assert priced("20,000–25,000")["items"] == []
    cell = watch.cell()
    assert (cell["value"], cell["stale"], cell["others"][0]["doubt"]) == (
        22900,
        True,
        "It is a range.",
    )
    assert "2 days old · also 20,000–25,000" in watch.page()


def test_sources_that_disagree_are_both_shown_and_told_once(watch, priced, vendor_says):
    priced("22,900")
    days = []
    for _ in range(2):
        vendor_says("Aira | 24,000 [cite: 2] | Series B", "Aira | 22,900 [cite: 1] | Series B")
        days.append(watch.next_day())

    assert [[item["kind"] for item in day["items"]] for day in days] == [["disputed"], []]
    assert (watch.history(), watch.cell()["others"][0]["value"]) == ([22900], 24000)
    assert "Another source says: 24,000 EUR" in watch.person.read(cell_path(watch))


@pytest.mark.parametrize(
    ("alert", "threshold", "mails"),
    [("any", None, 3), ("percent", 5, 1), ("crosses", 22000, 1), ("never", None, 0)],
)
def test_a_column_alerts_as_it_was_asked_to(ada, watch, priced, alerts, alert, threshold, mails):
    column = TABLE["columns"][0] | {"alert": alert, "threshold": threshold}
    ada.api("PATCH", watch.path, {"table": TABLE | {"columns": [column]}})

    days = [priced(each) for each in ("22,900", "22,800", "21,900", "19,900")]

    assert (len(alerts) - 1, [day["changed"] for day in days[1:]]) == (mails, [True] * 3)


def test_a_correction_holds_until_the_source_says_something_new_and_a_pin_for_good(
    ada, watch, priced
):
    priced("229,000")
    stale = OpenForm(ada, cell_path(watch), "value")
    OpenForm(ada, cell_path(watch), "value").send(value="22.900")
    assert "has changed to “22,900 EUR”" in stale.send(value="1").text
    assert "It is a range" in OpenForm(ada, cell_path(watch), "value").send(value="1 to 2").text

    assert (priced("229,000")["changed"], priced("21,900")["changed"]) == (False, True)
    OpenForm(ada, cell_path(watch), "value").send(pinned="on")
    assert [item["kind"] for item in priced("19,900")["items"]] == ["disputed"]

    assert (watch.history(), watch.cell()["pinned"]) == ([229000, 22900, 21900], True)
    assert watch.cell()["history"][1]["runId"] is None
    assert "pinned · also 19,900" in watch.page()


def test_rows_and_columns_change_without_losing_history(ada, watch, priced):
    priced("22,900")
    path = f"{watch.path}/table/"
    stale = OpenForm(ada, path, "version")

    OpenForm(ada, path, "version").send(
        **{"row-0": "Aira AB", "column-0-name": "List price", "more_rows": "Cirrus"}
    )
    assert watch.history("Aira AB", "List price") == [22900]
    assert "changed after you opened" in stale.send().text
    ada.api("PATCH", watch.path, {"table": None})
    ada.api("PATCH", watch.path, {"table": TABLE})

    assert watch.history() == [22900]
    OpenForm(ada, f"{watch.path}/edit/", "pages").send(title="Renamed")
    assert ada.api("GET", watch.path).json()["table"]["rows"] == TABLE["rows"]


def test_a_run_suggests_rows_which_the_person_accepts_or_declines(ada, watch, priced):
    others = ["Cirrus | 7,900 [cite: 2] | Seed", "Delta | 1 [cite: 2] | Seed"]
    priced("22,900", *others)
    assert re.findall("Track (Cirrus|Delta)", watch.page()) == ["Cirrus", "Delta"]

    for answer in ({"name": "Cirrus"}, {"name": "Cirrus"}, {"name": "Delta", "decline": ""}):
        ada.submit(f"{watch.path}/suggested-row/", **answer)

    assert told(priced("22,900", *others))[0] == ("Cirrus › Price", None, "7,900 EUR")
    assert not re.findall("Track (Cirrus|Delta)", watch.page())


def test_any_table_of_a_report_can_be_tracked(ada, work, vendor_says):
    vendor_says("Aira | €22,900 | 4 May 2026 | [cite: 1]", header="Maker | Price | Launch | Source")
    job = ada.ask()
    work.until_idle()
    link = re.search(r'href="([^"]*)"[^>]*>Track this table', ada.read(f"/research/{job}/"))[1]

    OpenForm(ada, ada.browser.get(link).url, "objective").send()

    table = Mission.objects.get().brief.table
    assert [(c.name, c.type, c.unit) for c in table.columns] == [
        ("Price", "number", "EUR"),
        ("Launch", "date", ""),
    ]
    assert [row.name for row in table.rows] == ["Aira"]


def test_in_a_spreadsheet_text_stays_text_and_numbers_are_numbers(ada, watch, vendor_says):
    for price in ("22,900", "-5"):
        vendor_says(f"Aira | {price} [cite: 1] | =SUM(A1) [cite: 1]")
        watch.next_day()

    lines = list(csv.reader(io.StringIO(ada.api("GET", f"{watch.path}/table.csv").text)))
    sheet = load_workbook(io.BytesIO(ada.browser.get(f"{watch.path}/table.xlsx").content))["Table"]

    assert [line[2] for line in lines[1:]] == ["22900", "-5", "'=SUM(A1)"]
    assert [(c.value, c.data_type) for c in sheet[2]] == [
        ("Aira", "s"),
        (-5, "n"),
        ("=SUM(A1)", "s"),
    ]


def test_compare_gives_the_net_change_between_two_runs(ada, watch, priced):
    runs = [(priced(each), watch.run()["id"])[1] for each in ("22,900", "21,900", "19,900")]

    page = ada.read(f"{watch.path}/compare/", run=[runs[0], runs[2]])

    assert "<del>22,900 EUR</del> → <ins>19,900 EUR</ins>" in page


def test_deleting_a_report_stops_its_findings_from_being_sent_and_a_mission_takes_its_table(
    ada, watch, priced, mailbox, work
):
    ada.submit("/accounts/notifications/", address="a@example.org", with_findings="on", daily="on")
    work.clock.shift(21 * 3600)  # past the day's digest
    priced("22,900")
    (job,) = watch.run()["taskIds"]
    assert "values and quotes in the mission" in ada.read(f"/research/{job}/delete/")

    ada.submit(f"/research/{job}/delete/")
    ada.api("PATCH", watch.path, {"state": "paused"})
    work.wait(days=1)

    assert (watch.history(), "22,900" in mailbox[0].as_string()) == ([22900], False)
    ada.api("DELETE", watch.path)
    assert not Cell.objects.exists()


def publish(web, price, stage="Series B"):
    web.publish("Borealis pumps", "Borealis builds heat pumps in Oslo. It costs 9,400 EUR.", host=1)
    return web.publish(
        "Aira pumps", f"The Aira costs {price}.", f"Aira has just closed its {stage}."
    )


def test_without_a_model_the_engine_takes_values_from_pages(ada, work, web, alerts):
    url = publish(web, "22,900 EUR")
    watch = Watch(ada, work, depth="quick", provider="engine-quick", table=TABLE)

    days = [
        (publish(web, price), watch.next_day())[1]
        for price in ("22,900 EUR", "€22.9k", "19,900 EUR")
    ]

    assert ([day["changed"] for day in days], len(alerts)) == ([False, False, True], 2)
    cell = watch.cell()
    assert (watch.history(), cell["quote"], cell["url"]) == (
        [22900, 19900],
        "The Aira costs 19,900 EUR.",
        url,
    )
    assert (watch.cell("Borealis")["value"], watch.cell("Aira", "Stage")["value"]) == (9400, None)
    assert '<mark class="same">19,900 EUR</mark>' in ada.read(cell_path(watch))


@pytest.mark.parametrize(
    ("said", "kept"), [("series b", "Series B"), ("Series C", None), ("Aira", None)]
)
def test_a_models_value_must_stand_in_its_quote_and_is_not_asked_for_again(
    ada, work, web, model, said, kept
):
    publish(web, "22,900 EUR")
    model.script["write"] = json.dumps({"answer": said})
    watch = Watch(ada, work, depth="quick", provider="engine-quick", table=TABLE)

    watch.next_day()
    at_first = model.received.count("“Stage” of Aira")
    second = watch.next_day()

    assert (watch.cell("Aira", "Stage")["value"], second["changed"]) == (kept, False)
    later = model.received.count("“Stage” of Aira") - at_first
    assert (at_first, later) == ((2, 0) if kept else (1, 1))  # a loose value is confirmed once


def test_a_value_from_notes_is_private_and_enters_no_web_brief_or_message(ada, work, web, alerts):
    publish(web, "22,900 EUR")
    ada.note("Offer", "The Cirrus heat pump costs 7,777 EUR for us.")
    watch = Watch(
        ada, work, depth="standard", provider="engine", table=TABLE | {"rows": ["Aira", "Cirrus"]}
    )
    ada.consent(Mission.objects.get())
    watch.next_day()
    public = {"token": tokens.issue_api_token(ada.user, name="public")}
    assert (watch.cell("Cirrus")["value"], watch.cell("Cirrus", **public)["value"]) == (7777, None)
    assert watch.run(**public)["changes"]["items"] == []
    assert "7,777 EUR for us" in ada.read(f"{watch.path}/audit/")

    ada.submit(f"{watch.path}/consent/revoke/")
    web.publish("Cirrus pumps", "The Cirrus costs 8,000 EUR.")
    watch.next_day()

    seen = [
        *(mail.get_body(["plain"]).get_content() + mail["Subject"] for mail in alerts),
        *(
            json.dumps(Job.order.adapter.dump_python(j.order, mode="json"))
            for j in Job.objects.filter(consent=None)
        ),
        json.dumps([watch.run(**public), watch.cell("Cirrus", **public), web.queries]),
        ada.api("GET", f"{watch.path}/table.csv", **public).text,
    ]
    assert (watch.history("Cirrus"), len(alerts)) == ([7777, 8000], 2)
    assert not [text for text in seen if re.search(r"\b7,?777\b", text)]
