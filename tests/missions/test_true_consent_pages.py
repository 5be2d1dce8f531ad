"""A mission's pages say what its consent allows now, and what revoking it did."""

from html import unescape

import pytest
from django.db.models import Q

from research.models import Job
from research.worker import sweep
from tests.missions.markers import OBJECTIVE


@pytest.fixture
def note(ada):
    return ada.note("Our heat pump", "The heat pump grants came to 9,000.")


def start(ada, provider="engine", mode="notes_only", **fields):
    return ada.start_mission(OBJECTIVE, provider=provider, **ada.sharing(mode), **fields)


def revoke(ada, mission):
    return ada.submit(f"/missions/{mission.pk}/consent/revoke/").text


def test_revoking_promises_a_deletion_only_where_one_is_asked_for(ada, sim, work, note, route):
    mission = start(ada, "gemini-deep-research")
    work.until_idle()

    page = revoke(ada, mission)
    work.until_idle()

    is_asked = route == "over MCP"
    assert "What was sent to Google (Gemini API) cannot be recalled." in page
    assert [run.deleted for run in sim.runs] == [is_asked]
    assert ("asks Google (Gemini API) to delete the job" in page) == is_asked
    assert ("No deletion is asked for" in page) != is_asked


def test_a_model_server_is_not_said_to_delete_anything(ada, work, note, model):
    mission = start(ada)
    work.until_idle()

    page = revoke(ada, mission)

    assert "sent to the model server at 127.0.0.1 cannot be recalled. No deletion is" in page


def test_revoking_says_when_nothing_was_sent_or_nothing_was_left_to_revoke(ada, work, note):
    mission = start(ada)
    work.until_idle()

    first, second = revoke(ada, mission), revoke(ada, mission)

    assert ("show nothing sent" in first, "cannot be recalled" in first) == (True, False)
    assert "none to revoke" in second


def test_a_request_in_flight_is_shown_as_being_cancelled(ada, work, note):
    mission = start(ada, "gemini-deep-research")
    with sweep.Sweep(Q()) as worker:
        worker.launch()
        assert ">Starting<" in ada.read(mission.get_absolute_url())
        page, live_access = revoke(ada, mission), ada.read("/mission-tokens/")
        worker.land(None)

    assert "A request is on its way to Google (Gemini API)." in page
    assert all(">Cancelling<" in each and "Starting" not in each for each in (page, live_access))
    assert Job.objects.get().state == "cancelled"


@pytest.fixture(params=["has been deleted", "model has changed"])
def break_sharing(request, ada, note, model, settings):
    def act():
        if request.param == "has been deleted":
            ada.submit(f"/collections/{note.collection_id}/delete/")
        else:
            settings.LLM_IS_LOCAL = True
        return request.param

    return act


def test_a_mission_that_cannot_read_its_notes_gives_the_cause_and_the_way_on(
    ada, work, break_sharing
):
    mission = start(ada)
    work.until_idle()
    assert "Shares notes" in ada.read(mission.get_absolute_url())
    cause = break_sharing()

    page = ada.read(mission.get_absolute_url())
    from_a_stale_tab = ada.submit(f"/missions/{mission.pk}/run/")

    assert ("Shares notes" in page, "Run now" in page) == (False, False)
    assert (page.count(cause), "Open Notes access" in page) == (1, True)
    assert "without notes" not in page  # which is all that it reads
    assert (from_a_stale_tab.status_code, cause in from_a_stale_tab.text) == (200, True)
    assert "This mission may" not in ada.read(f"/missions/{mission.pk}/consent/")
    assert mission.runs.count() == 1

    ada.note("Grants", "Heat pump grants end in May.", collection="Other")
    ada.consent(mission, "notes_only", "Other")
    assert "Shares notes" in ada.submit(f"/missions/{mission.pk}/run/").text
    work.until_idle()
    assert mission.runs.latest("created_at").status == "completed"


def test_a_web_run_goes_on_and_says_why_it_left_the_notes_out(ada, work, web, break_sharing):
    web.publish("Heat pump grants", "Heat pump grants cover a third of the cost.")
    mission = start(ada, mode="web_then_notes")
    work.until_idle()
    cause = break_sharing()

    assert "Runs leave your notes out." in ada.submit(f"/missions/{mission.pk}/run/").text
    work.until_idle()

    run = mission.runs.latest("created_at")
    assert (run.status, run.remark.count(cause)) == ("completed", 1)
    assert "to go on without notes" in ada.read(mission.get_absolute_url())
    assert not any(job.is_private for job in run.jobs())


def test_the_words_are_not_blamed_when_no_note_is_left_to_share(ada, work, note):
    mission = start(ada)
    ada.submit(f"/notes/{note.pk}/mark/")
    work.until_idle()

    page = unescape(ada.read(mission.get_absolute_url()))
    assert ("hold no note that may be shared" in page, "Try the words" in page) == (True, False)
