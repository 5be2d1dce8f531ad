"""Nothing leaves that the person could not see listed, and untick."""

import json
import re

import pytest

from missions.forms import notes_preview
from research.models import Job
from vault import audit

QUESTION = "Can I afford a heat pump?"


@pytest.fixture
def notes(ada):
    return {
        "pump": ada.note("Heat pump", "A heat pump would cost 9,000 EUR."),
        "debts": ada.note("Debts", "My debts with the credit union come to 40,000 EUR."),
    }


def preview(ada, **fields):
    """The page, the ids that it shows with passages, and all that it lets one untick."""
    fields = {"objective": QUESTION, **ada.sharing(), **fields}
    page = ada.submit("/missions/new/passages/", **fields).text
    items = re.findall(r'name="ticked" value="([^"]+)"(.*?)</li>', page, re.DOTALL)
    return page, {id for id, rest in items if "<blockquote" in rest}, {id for id, _ in items}


def read(ada):
    return {id for line in audit.read(audit.rows_of(ada.user)) for id in line.row.record_ids}


def test_a_models_plan_cannot_choose_further_notes(ada, work, model, notes):
    asked = [QUESTION, "What debts do I have with the credit union?"]
    questions = [{"question": each, "searches": [each]} for each in asked]
    model.script["plan"] = json.dumps({"title": "Money", "questions": questions})
    _, found, _ = preview(ada)

    ada.start_mission(QUESTION, provider="engine", **ada.sharing("notes_only"))
    work.until_idle()

    assert asked[1] in Job.objects.get().report.content.text
    assert read(ada) == found == {str(notes["pump"].pk)}


def test_nor_can_the_words_of_a_web_report(ada, sim, work, notes):
    sim.say("# Debts\n\nDebts with a credit union matter. Debts, debts, credit union debts.")
    _, found, _ = preview(ada)

    ada.start_mission(QUESTION, **ada.sharing())
    work.until_idle()

    assert read(ada) == found == {str(notes["pump"].pk)}


def test_it_shows_what_a_table_looks_for(ada, work, notes):
    table = "Name, Debts (EUR)\nCredit union"
    _, found, _ = preview(ada, table=table)

    ada.start_mission(QUESTION, provider="engine", table=table, **ada.sharing("notes_only"))
    work.until_idle()

    assert read(ada) == found == {str(each.pk) for each in notes.values()}


def test_every_other_record_is_listed_page_by_page(ada, notes, monkeypatch):
    monkeypatch.setattr(notes_preview, "ON_A_PAGE", 2)
    others = [ada.note(title, title * 2) for title in ("Attic", "Bees", "Yard")]

    first, second = (preview(ada, others_page=number) for number in (1, 2))

    assert "The other 4 records" in first[0]
    assert first[2] | second[2] == {str(each.pk) for each in (*notes.values(), *others)}


def test_a_copy_of_an_unticked_note_is_shown_as_kept_back(ada, notes):
    copy = ada.note("Pump again", "A heat pump would cost 9,000 EUR.")

    page, found, listed = preview(ada, listed=[notes["pump"].pk], ticked=[])

    assert (found, str(copy.pk) in listed) == (set(), False)
    assert re.search("Pump again.*repeats text that you withheld", page)
