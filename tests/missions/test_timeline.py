"""A run without findings is listed like any other, and nothing is claimed for it."""

import pytest

from missions.models import Run
from simulator import Fault

YEARLY = {"repeat": "cron", "cron": "0 6 1 1 *", "run_now": "on", "review": "never"}


@pytest.mark.parametrize("status", ["running", "failed", "cancelled"])
def test_the_timeline_lists_a_run_that_has_found_nothing(ada, sim, work, status):
    sim.fail(Fault.RUN_FAILS)
    mission = ada.start_mission()
    if status == "failed":
        work.until_idle()
    if status == "cancelled":
        ada.submit(f"/runs/{mission.runs.get().pk}/cancel/")

    page = ada.read(f"/missions/{mission.pk}/runs/")

    assert f'<span class="badge {status}">' in page
    assert "was deleted" not in page


def test_an_earlier_result_does_not_stand_in_for_a_deleted_report(ada, sim, work):
    mission = ada.start_mission(**YEARLY)
    for _ in range(3):
        sim.say("Oil boilers are legal [cite: 1].\n\n**Sources:**\n1. [a](https://a.example/)")
        ada.submit(f"/missions/{mission.pk}/run/")
        work.until_idle()
    assert "No change." in ada.read("/missions/")

    ada.submit(f"/research/{mission.runs.latest('created_at').report_job_id}/delete/")

    assert "No change." not in ada.read("/missions/")
    assert "The latest report was deleted." in ada.read("/missions/")
    timeline = ada.read(f"/missions/{mission.pk}/runs/")
    assert (timeline.count("No change"), timeline.count("Its report was deleted.")) == (1, 1)
    assert Run.objects.latest("created_at").verdict == ""
