"""Thirty offers among other notes: by search, in the preview, and when every one is read."""

import json
import re
from contextlib import suppress
from html import unescape
from unittest import mock
from urllib.parse import urlsplit

import pytest
from django.db import connection, transaction

from missions.models import Mission
from research.models import Job
from research.worker import engine_jobs
from research.worker.journal import Journal
from tests import offers
from tests.missions.markers import received
from tests.missions.pressing import button, words_of
from tests.offers import QUESTION
from vault import audit, records
from vault.models import Record

PROVIDERS = ["engine", "gemini-deep-research"]


@pytest.fixture
def shelf(ada):
    with transaction.atomic():
        return {
            title: ada.note(title, body) for title, body in (*offers.offers(), *offers.others(40))
        }


def run(ada, work, provider, objective=QUESTION, **fields):
    mission = ada.start_mission(objective, provider=provider, **ada.sharing("notes_only"), **fields)
    work.until_idle()
    return mission


def left(ada):
    lines = audit.read(audit.rows_of(ada.user).filter(outcome__in=["ok", "quoted"]))
    return [passage for line in lines if line.row.tool != audit.REPEAT for passage in line.passages]


def answer(ada):
    return ada.job(Job.objects.filter(kind="notes").latest("created_at").pk)["result"]["answer"]


def rows(ada):
    return dict(re.findall(r"^\| (Installer \d+) \|(.*)$", unescape(answer(ada)["answer"]), re.M))


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_search_sends_only_offers_passages_with_a_price_or_a_warranty(ada, work, shelf, provider):
    mission = run(ada, work, provider)

    assert len(left(ada)) >= 4
    for each in left(ada):
        assert each["title"].startswith("Installer")
        assert re.search(r"\d EUR|Warranty: \d", each["passage"])
    assert "more of your records matched" in ada.read(mission.get_absolute_url())


def test_nothing_is_sent_to_fill_the_quota(ada, sim, work, shelf):
    run(ada, work, "gemini-deep-research", "What is the total capacity of Norwegian reservoirs?")

    assert (left(ada), "Lemon" in received(sim.runs[0])) == ([], False)


def test_each_question_of_a_long_brief_gets_its_passages(ada, work, shelf):
    brief = "What warranty do the installers give? What did the new bicycle chain cost?"
    run(ada, work, "gemini-deep-research", brief)

    assert "Bicycle" in [each["title"] for each in left(ada)[:3]]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_reading_every_document_gives_all_thirty_prices_with_their_pages(
    ada, sim, work, shelf, provider
):
    ada.note("A late offer", "We will send our offer next week.")
    run(ada, work, provider, read_everything="on")

    found, text = rows(ada), answer(ada)["answer"]
    for n in range(1, 31):
        assert re.search(
            rf"{offers.price(n)}[^|]*\(page {4 + n % 2}\).*years.*\(page 6\)",
            found[f"Installer {n}"],
        )
    assert len(found) == 30
    assert "| A late offer (*seems to be about something else*) | not found | not found |" in text
    assert len(re.findall(r"(?m)^\| ", text)) == 2 + len(shelf) + 1
    if provider != "engine":
        assert all(offers.price(n) in received(sim.runs[0]) for n in range(1, 31))
        assert ("Thoughts on" in received(sim.runs[0]), ada.credits()[2]) == (False, 100)


def test_a_citation_opens_the_note_at_its_passage_until_the_note_changes(ada, work, shelf):
    run(ada, work, "engine", read_everything="on")
    cited = (each for each in answer(ada)["citations"] if each["title"] == "Installer 1")
    link = urlsplit(next(cited)["url"])
    path = f"{link.path}?{link.query}"

    assert re.search(rf'<mark id="place">[^<]*{offers.price(1)}', ada.read(path))
    record = shelf["Installer 1"]
    records.write(record, records.Text("Installer 1", f"New. {records.read(record).body}"))
    record.save()
    assert ("<mark" in ada.read(path), "has changed since" in ada.read(path)) == (False, True)


def test_the_offer_shows_its_price_and_reads_the_rest(ada, work, shelf):
    path = run(ada, work, "gemini-deep-research").get_absolute_url()
    assert "Read every document · 110 credits" in words_of(ada.read(path))

    press = button(ada, path, "Read every document")
    press(), press()
    work.until_idle()

    assert (len(rows(ada)), Job.objects.filter(kind="notes").count()) == (30, 2)
    assert "Read every document ·" not in words_of(ada.read(path))


def columns(mission):
    return [each.name for each in Mission.objects.get(pk=mission.pk).brief.table.columns]


def test_the_offer_shows_its_columns_for_editing(ada, work, shelf):
    mission = run(ada, work, "engine")
    assert "Total price (money)\nWarranty (text)</textarea>" in ada.read(mission.get_absolute_url())

    refused = button(ada, mission.get_absolute_url(), "Read every document")(
        columns="A (one of: b)"
    )
    assert ("needs a list" in refused.text, "A (one of: b)" in refused.text) == (True, True)
    assert (columns(mission), mission.runs.count()) == ([], 1)

    button(ada, refused, "Read every document")(columns="Warranty")
    assert (columns(mission), mission.runs.count()) == (["Warranty"], 2)


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ({"read_everything": "on", "columns": "Due (date)"}, ["Due"]),
        (
            {"read_everything": "on", "columns": "Old", "proposed": "Old"},
            ["Total price", "Warranty"],
        ),
        ({"read_everything": "on", "columns": "Due", "table": "Name, Size\nAuk"}, ["Size"]),
        ({"columns": "A (one of: b)"}, []),
    ],
)
def test_the_full_form_takes_edited_columns_where_it_shows_them(ada, fields, names):
    ada.note("Offer", "Total price: 5 EUR")
    assert 'name="columns"' in ada.read("/missions/new/")

    mission = ada.start_mission(QUESTION, provider="engine", **ada.sharing("notes_only"), **fields)

    assert columns(mission) == names


def test_the_columns_that_are_shown_are_those_that_are_read(ada):
    ada.note("Offer", "Total price: 5 EUR")
    brief = {"objective": QUESTION, "scope": "What is the delivery time of each?"}
    shown = ada.submit("/tables/files/columns/", **brief).text

    mission = ada.start_mission(
        provider="engine", read_everything="on", **ada.sharing("notes_only"), **brief
    )

    assert re.findall(r"^(.+) \(\w+\)$", shown.partition("</textarea>")[0], re.M) == columns(
        mission
    )


@pytest.mark.parametrize("provider", PROVIDERS)
def test_it_fills_the_missions_table_with_private_values(ada, work, shelf, provider):
    table = "Name, Total price (EUR)\nInstaller 3\nInstaller 28"
    mission = run(ada, work, provider, read_everything="on", table=table)

    cells = ada.api("GET", f"/missions/{mission.pk}/table").json()["cells"]
    assert [each["value"] for each in cells] == [9411, 12836]
    assert "values that drew on your private notes" in ada.read(
        f"/missions/{mission.pk}/table/links/"
    )


def test_a_model_is_asked_only_where_code_cannot_tell_and_not_again_after_a_crash(ada, work, model):
    ada.note("Offer A", "Total price: 8,000 EUR\n\nWarranty: 5 years")
    ada.note("Offer B", "Delivery takes 6 weeks.\n\nAmount payable: 7,500 EUR\n\nWarranty: 2 years")
    ada.note("Offer C", "Delivery takes 3 weeks.\n\nWarranty: 9 years")
    model.script["write"] = lambda call: json.dumps({"answer": "7,500 EUR"})
    ada.start_mission(
        QUESTION, provider="engine", read_everything="on", **ada.sharing("notes_only")
    )
    with mock.patch.object(engine_jobs, "_deliver", side_effect=SystemExit), suppress(SystemExit):
        work.once()

    work.until_idle()

    text = unescape(answer(ada)["answer"])
    assert "| Offer B | 7,500 EUR (Amount payable)" in text
    assert "| Offer C | not found |" in text
    assert (len(model.calls), "8,000" in model.received) == (2, False)


def test_the_preview_shows_what_then_goes_and_an_unticked_record_stays(ada, sim, work, shelf):
    def preview(**fields):
        page = ada.submit("/missions/new/passages/", objective=QUESTION, **ada.sharing(), **fields)
        found = page.text.partition("in these collections can go too")[0]
        return re.findall(r'name="ticked" value="([\w-]+)"[^>]* checked', found)

    # The made-up offers repeat each other, so unticking one of those would keep back all.
    first = str(ada.note("Installer 31", "Total price: 5,000 EUR. Warranty: none, he says.").pk)
    (rest := preview()).remove(first)
    assert (audit.rows_of(ada.user).count(), len(rest)) == (0, 19)
    shown = preview(listed=[first, *rest], ticked=rest)

    mission = run(ada, work, "gemini-deep-research", listed=[first, *shown], ticked=shown)

    assert ({each["id"] for each in left(ada)}, first in shown) == (set(shown), False)
    assert "is kept back" in ada.read(f"/missions/{mission.pk}/consent/")
    button(ada, mission.get_absolute_url(), "Read every document")()
    work.until_idle()
    title = records.read(Record.objects.get(pk=first)).title
    assert (len(rows(ada)), title in rows(ada)) == (30, False)


def test_the_database_connection_may_close_while_the_model_thinks(ada, work, shelf, model):
    """As it does in the engine's own process."""
    ada.note("An early offer", "It comes to 7,500 EUR.", created_at=shelf["Installer 1"].created_at)
    asking = Journal._take

    def closing(journal, steps):
        connection.close()
        return asking(journal, steps)

    with mock.patch.object(Journal, "_take", closing):
        run(ada, work, "engine", read_everything="on")

    assert (bool(model.calls), len(rows(ada))) == (True, 30)


def test_cells_come_from_tables_labels_and_german_compounds(ada, work):
    ada.note(
        "Angebot A",
        "| Modell | Gesamtpreis | Garantie |\n|---|---|---|\n| X1 | 8.000 € | 5 Jahre |",
    )
    ada.note("Angebot B", "## Gesamtpreis\n\n7.500 €\n\nDie Herstellergarantie beträgt 2 Jahre.")
    ada.note("Angebot C", "Der Gesamtpreis ist binnen 30 Tagen fällig.\n\nGesamtpreis: 6.900 €")
    run(
        ada,
        work,
        "engine",
        "Vergleiche Gesamtpreis und Garantie aller Angebote",
        read_everything="on",
    )

    text = re.sub(r" \[cite: \d\]", "", unescape(answer(ada)["answer"]))
    assert "| Angebot A | 8.000 € | 5 Jahre |" in text
    assert "| Angebot B | 7.500 € | 2 Jahre |" in text
    assert "| Angebot C | 6.900 € | nicht gefunden |" in text
