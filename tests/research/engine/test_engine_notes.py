"""Notes on the engine: with consent, on a receipt, and never near the web."""

import pytest

from missions import sharing
from research.models import Job, Snapshot
from research.worker.journal import Interrupted
from research.worker.notes import SharedNotes
from tests.model_server import faithful
from tests.research.engine.conftest import QUESTION
from tests.support import database_dump
from vault import audit
from vault.models import Record

NOTE = "Zebraplum offered us the Borealis heat pump at a cost of 8,100 EUR."


@pytest.fixture
def note(ada):
    ada.note("Recipe", "Quinceberry jam needs sugar.")
    return ada.note("Offer", NOTE)


def start(ada, mode="notes_only", objective=QUESTION):
    return ada.start_mission(objective, provider="engine", **ada.sharing(mode))


def receipt(ada, outcome):
    lines = audit.read(audit.rows_of(ada.user).filter(outcome=outcome).exclude(tool=audit.REPEAT))
    return {passage["passage"] for line in lines for passage in line.passages}


def test_with_no_model_notes_are_quoted_and_nothing_is_sent(ada, work, web, pumps, note):
    mission = start(ada)
    work.until_idle()

    page = ada.read(mission.get_absolute_url())
    assert NOTE in page
    assert "read 1 of 2 notes" in page
    assert (web.queries, web.fetched) == ([], [])
    assert (receipt(ada, "quoted"), receipt(ada, "ok")) == ({NOTE}, set())
    assert "nothing is sent anywhere" in ada.read(f"/missions/{mission.pk}/consent/")
    assert not Snapshot.objects.exists()


def test_the_web_comes_first_and_the_receipt_has_what_the_model_got(
    ada, work, web, pumps, note, model
):
    mission = start(ada, "web_then_notes")
    work.until_idle()
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()

    report = Job.objects.filter(kind="notes").latest("created_at")
    answer = ada.job(report.pk)["result"]["answer"]
    assert "8,100 EUR [cite: 1]" in answer["answer"]
    assert pumps.borealis in [each["url"] for each in answer["citations"]]
    assert receipt(ada, "ok") == {NOTE}
    assert NOTE in model.received
    assert "Quinceberry" not in model.received
    assert "Zebraplum" not in " ".join([*web.queries, *web.fetched, database_dump()])


def test_an_address_in_a_private_brief_or_a_note_is_never_fetched(ada, work, web, pumps, model):
    ada.note("Offer", f"{NOTE} See {pumps.cirrus}")

    start(ada, objective=f"{QUESTION} {pumps.delta}")
    work.until_idle()

    assert Job.objects.get().state == "completed"
    assert (web.queries, web.fetched) == ([], [])


def test_when_no_note_matches_the_web_report_stands(ada, work, pumps):
    ada.note("Recipe", "Quinceberry jam needs sugar.")
    mission = start(ada, "web_then_notes")
    work.until_idle()

    page = ada.read(mission.get_absolute_url())
    assert "9,400 EUR" in page
    assert "None of the shared notes matches" in page


def test_the_form_calls_a_model_local_only_on_the_operators_word(ada, note, model, settings):
    def terms():
        return ada.mission_form(path="/missions/new/preview/", provider="engine").text

    assert "sent to <strong>the model server at 127.0.0.1</strong>" in terms()
    assert "nothing private leaves" not in terms()
    settings.LLM_IS_LOCAL = True
    assert "nothing private leaves" in terms()


@pytest.mark.parametrize("change", ["a model", "another server", "no longer local"])
def test_a_consent_does_not_pass_to_another_recipient(ada, work, note, model, settings, change):
    before = {"a model": "", "another server": "http://127.0.0.1:9/v1"}.get(change, model.url)
    settings.LLM_BASE_URL, settings.LLM_IS_LOCAL = before, True
    mission = start(ada)
    settings.LLM_BASE_URL, settings.LLM_IS_LOCAL = model.url, change != "no longer local"

    work.until_idle()

    assert model.calls == []
    assert Job.objects.get().error_code == "consent_ended"
    assert "Cannot read notes" in ada.read(mission.get_absolute_url())


def test_revoking_in_mid_run_stops_the_next_call(ada, work, note, model):
    mission = start(ada)
    model.script["plan"] = lambda call: sharing.revoke(mission) or "{}"

    work.until_idle()

    assert Job.objects.get().state == "cancelled"
    assert NOTE not in model.received


def test_a_note_withdrawn_in_mid_run_is_not_sent_again(ada, work, note, model):
    ada.note("Other offer", "A neighbour says the Borealis heat pump cost him 9,000 EUR.")

    def write(call):
        Record.objects.filter(pk=note.pk).update(never_share=True)
        return (503, {}) if NOTE in call.material else faithful(call)

    model.script["write"] = write
    mission = start(ada)
    work.until_idle()

    assert model.received.count(NOTE) == 1
    page = ada.read(mission.get_absolute_url())
    assert "9,000 EUR" in page
    assert "Zebraplum" not in page


def test_a_prompt_that_quotes_no_withdrawn_note_may_still_derive_from_one(ada, note, model):
    """The opening is written from the sections, which need not cite all that they were shown."""
    start(ada)
    notes = SharedNotes(Job.objects.get())
    assert notes.find("Borealis")
    notes.record([], sent=True)

    Record.objects.filter(pk=note.pk).update(never_share=True)

    with pytest.raises(Interrupted):
        notes.record([], sent=True)
