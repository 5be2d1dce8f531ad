"""Promise 14: a withdrawn note never leaves again, and text that is sent again is on a receipt."""

import uuid
from importlib import import_module

import pytest
from django.apps import apps

from missions import editing
from research.models import Job
from research.worker import sweep
from tests.missions.markers import OBJECTIVE, SECRET, private_job, received
from vault import audit, records
from vault.migrations._sealed import Columns
from vault.models import AuditRow, Record

REPORT = f"# Our quote\n\nThe heat pump quote that we hold is 9,000 {SECRET} in all."


@pytest.fixture
def note(ada):
    ada.note("Heat pump grants", "A heat pump may get a grant.", collection="Public")
    return ada.note("Our heat pump", f"The heat pump quote was 9,000 {SECRET}.")


def share(ada, *names):
    chosen = [records.collection_named(ada.user, name).pk for name in names]
    return ada.sharing("notes_only") | {"collections": chosen}


@pytest.fixture
def mission(ada, sim, work, note, route):
    """It has run once, and its report repeats the note."""
    sim.say(REPORT)
    mission = ada.start_mission(OBJECTIVE, **share(ada, "Notes", "Public"))
    work.until_idle()
    return mission


@pytest.fixture(params=["never share", "deleted", "moved", "unticked"])
def withdraw(request, ada, note, mission):
    row = Record.objects.filter(pk=note.pk)
    return {
        "never share": lambda: row.update(never_share=True),
        "deleted": row.delete,
        "moved": lambda: row.update(collection=records.collection_named(ada.user, "Diary")),
        "unticked": lambda: ada.submit(f"/missions/{mission.pk}/consent/", **share(ada, "Public")),
    }[request.param]


def run_again(ada, work, mission):
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()


def follow_up(ada, job, action="ask"):
    return ada.submit(f"/research/{job.pk}/{action}/", text="And then?", key=uuid.uuid4())


def sent_since(sim, count):
    return "\n".join(received(run) for run in sim.runs[count:])


def repeats(ada):
    return list(audit.read(audit.rows_of(ada.user).filter(tool=audit.REPEAT, outcome="ok")))


def test_nothing_derived_from_it_leaves_in_a_run_or_a_follow_up(ada, sim, work, mission, withdraw):
    first = private_job()
    withdraw()
    before = len(sim.runs)

    refusals = [follow_up(ada, first, action).text for action in ("ask", "further")]
    over_rest = ada.api("POST", "/research/async", {"query": "More", "previousTaskId": first.pk})
    run_again(ada, work, mission)

    assert len(sim.runs) > before
    assert SECRET not in sent_since(sim, before)
    assert all("no longer shared" in each for each in refusals)
    assert (over_rest.status_code, over_rest.json()["error"]["code"]) == (403, "note_withdrawn")


def test_text_that_is_sent_again_is_on_a_receipt_word_for_word(ada, sim, work, note, mission):
    before = len(sim.runs)
    follow_up(ada, private_job())
    work.until_idle()
    run_again(ada, work, mission)

    carriers = [run for run in sim.runs[before:] if SECRET in run.text]
    lines = repeats(ada)[::-1]
    assert len(carriers) == len(lines) == 3  # the question, the second pass and its review
    for run, line in zip(carriers, lines, strict=True):
        [passage] = line.passages
        assert SECRET in passage["passage"]
        assert passage["passage"] in run.text
        assert str(note.pk) in line.row.record_ids
    assert "Text from earlier private reports" in ada.read(f"/missions/{mission.pk}/audit/")
    assert "also shown earlier findings" in ada.read(mission.get_absolute_url())


def test_a_report_that_only_heard_of_the_note_is_held_back_too(ada, sim, work, note, mission):
    follow_up(ada, private_job())
    work.until_idle()
    answer = Job.objects.get(kind="question")
    Record.objects.filter(pk=note.pk).update(never_share=True)
    editing.erase_reports([private_job().pk])

    assert "no longer shared" in follow_up(ada, answer).text


def test_a_job_that_was_waiting_is_refunded_and_sends_nothing(ada, sim, work, note, mission):
    before, credits = len(sim.runs), ada.credits()
    follow_up(ada, private_job())
    Record.objects.filter(pk=note.pk).update(never_share=True)
    work.until_idle()

    question = Job.objects.get(kind="question")
    assert (question.state, len(sim.runs), ada.credits()) == ("failed", before, credits)
    assert "no longer shared" in question.explanation


def test_a_request_that_never_left_is_not_shown_as_sent(ada, work, mission, settings):
    follow_up(ada, private_job())
    settings.VENDOR_URLS = settings.VENDOR_URLS | {"gemini": "http://127.0.0.1:9"}
    sweep.run_once()

    assert AuditRow.objects.get(tool=audit.REPEAT).outcome == "undelivered"


def test_a_released_job_counts_as_having_seen_all_that_its_mission_read(ada, work, note, mission):
    """Release 0.1.0 kept no receipt for a question, and did not say what a job was shown."""
    follow_up(ada, private_job())
    work.until_idle()
    answer = Job.objects.get(kind="question")
    Columns(apps).write(answer, "order", {"brief": answer.order.brief})
    import_module("research.migrations.0011_digests_and_provenance").record_provenance(apps, None)
    AuditRow.objects.filter(tool=audit.REPEAT).delete()
    editing.erase_reports([private_job().pk])
    assert "no longer shared" not in ada.read(answer.get_absolute_url())

    Record.objects.filter(pk=note.pk).update(never_share=True)

    assert "no longer shared" in ada.read(answer.get_absolute_url())


def test_a_report_whose_receipts_have_expired_is_not_sent_again(ada, work, mission, settings):
    settings.KEEP_RECEIPTS_DAYS = 2
    assert "no longer shared" not in ada.read(private_job().get_absolute_url())
    work.wait(days=3)
    ada.sign_in()

    assert "no longer shared" in follow_up(ada, private_job()).text


def test_a_deleted_report_does_not_stay_in_later_receipts(ada, work, mission):
    run_again(ada, work, mission)
    assert any(SECRET in line.sent for line in repeats(ada))

    editing.delete_report(private_job())

    assert [line.sent for line in repeats(ada)] == ["", ""]


def test_the_engine_keeps_the_same_promise(ada, work, web, model, note):
    mission = ada.start_mission(OBJECTIVE, provider="engine", **share(ada, "Notes", "Public"))
    work.until_idle()
    run_again(ada, work, mission)
    assert any(SECRET in line.sent for line in repeats(ada))
    follow_up(ada, private_job())
    Record.objects.filter(pk=note.pk).update(never_share=True)
    model.calls.clear()

    work.until_idle()
    run_again(ada, work, mission)

    assert Job.objects.get(kind="question").error_code == "note_withdrawn"
    assert model.calls
    assert SECRET not in model.received


def test_a_job_stopped_by_a_revocation_says_so(ada, sim, work, note):
    sim.hold()
    mission = ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    ada.submit(f"/missions/{mission.pk}/consent/revoke/")
    work.until_idle()

    page = ada.read(mission.get_absolute_url())
    assert ("when you revoked your consent" in page, "You cancelled" in page) == (True, False)
