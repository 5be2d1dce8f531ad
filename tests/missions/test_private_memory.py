"""Promise 14: a mission remembers a private report only while its records may still leave."""

import json

import pytest

from missions.models import Run
from research.models import Job
from tests.missions.markers import OBJECTIVE, SECRET, received
from vault.models import Record

FINDING = json.dumps(
    {"summary": "x", "new": [{"text": f"A quote of {SECRET}."}], "changed": [], "dropped": []}
)


@pytest.fixture
def mission(ada, sim, work):
    """It has read a note, and has a report, a review and feedback that all repeat it."""
    ada.note("Heat pump quote", f"The heat pump quote was 9,000 {SECRET}.")
    sim.say(f"# Grants\n\nYour heat pump quote was 9,000 {SECRET}.")
    sim.say(FINDING)
    mission = ada.start_mission(OBJECTIVE, review="always", **ada.sharing("notes_only"))
    work.until_idle()
    ada.submit(f"/runs/{Run.objects.get().pk}/feedback/", feedback=f"More on {SECRET}")
    ada.note("Heat pump noise", "The heat pump hums.")
    return mission


def run_again(ada, work, mission):
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    return Run.objects.latest("created_at")


@pytest.mark.parametrize(
    "withdraw",
    [
        lambda ada, note: Record.objects.filter(pk=note.pk).update(never_share=True),
        lambda ada, note: ada.submit(f"/notes/{note.pk}/delete/"),
    ],
    ids=["never share", "deleted"],
)
def test_nothing_derived_from_a_withdrawn_note_is_sent_again(ada, sim, work, mission, withdraw):
    withdraw(ada, Record.objects.earliest("created_at"))

    run = run_again(ada, work, mission)

    assert [SECRET in received(each) for each in sim.runs] == [True, True, False, False]
    assert [job.order.draws_on for job in run.jobs()] == [(), (run.report_job_id,)]


def test_a_brief_names_the_private_jobs_that_it_repeats(ada, sim, work, mission):
    report, review = Run.objects.get().jobs()

    second, its_review = run_again(ada, work, mission).jobs()

    assert f"A quote of {SECRET}." in second.order.brief
    assert set(second.order.draws_on) == {report.pk, review.pk}
    assert {report.pk} <= set(its_review.order.draws_on)


def test_a_deleted_private_report_takes_its_findings_and_feedback_along(ada, sim, work, mission):
    ada.submit(f"/research/{Job.objects.get(kind='notes').pk}/delete/")

    assert SECRET not in run_again(ada, work, mission).jobs()[0].order.brief
