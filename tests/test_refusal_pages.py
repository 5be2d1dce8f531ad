"""No refusal loses what was typed, or leaves the person without a way on."""

import pytest

from missions.models import Mission, Run
from research.models import Job
from tests.missions.pressing import button, reprice

DAILY = {"repeat": "daily", "at": "06:00"}


def test_run_now_is_offered_again_at_each_new_price(ada):
    run_now = button(ada, ada.start_mission(**DAILY).get_absolute_url(), "Run now · 310")
    reprice(price=400)
    agree = button(ada, run_now(), "Agree and go on · 410 credits")
    reprice(price=500)

    refused = agree()

    assert (refused.status_code, Run.objects.count()) == (409, 0)
    agree = button(ada, refused, "Agree and go on · 510 credits")
    agree()
    agree()
    assert ada.credits()[1] == 500


def test_resume_is_offered_again_at_the_new_price(ada):
    page = ada.start_mission(**DAILY).get_absolute_url()
    button(ada, page, "Pause")()
    resume = button(ada, page, "Resume")
    reprice(price=400)

    button(ada, resume(), "Agree and go on · 410 credits")()

    assert Mission.objects.get().state == "active"


def test_refused_feedback_and_comments_are_shown_as_text(ada, work):
    ada.start_mission()
    work.until_idle()
    typed = "</textarea><b>Shorter" + "!" * 1000

    feedback = ada.submit(f"/runs/{Run.objects.get().pk}/feedback/", feedback=typed)
    comment = ada.submit(f"/research/{Job.objects.get().pk}/marks/", kind="comment", text=typed)

    for refused in (feedback, comment):
        assert refused.status_code >= 400
        assert f"&lt;/textarea&gt;&lt;b&gt;Shorter{'!' * 1000}</textarea>" in refused.text


def test_an_edit_of_a_mission_that_was_deleted_meanwhile_keeps_its_brief(ada):
    mission = ada.start_mission(**DAILY)
    save = button(ada, f"/missions/{mission.pk}/edit/", "Save")
    ada.api("DELETE", f"/missions/{mission.pk}")

    refused = save(objective="My careful words")

    assert (refused.status_code, ">My careful words</textarea>" in refused.text) == (404, True)


@pytest.mark.parametrize(
    ("referrer", "is_linked"),
    [
        ("http://testserver/missions/", True),
        ("https://example.org/", False),
        ("javascript:1", False),
    ],
)
def test_a_refusal_leads_back_only_to_a_page_of_this_site(ada, referrer, is_linked):
    ada.start_mission()
    path = f"/research/{Job.objects.get().pk}/delete/"

    refused = ada.browser.get(path, headers={"Referer": referrer})

    assert (refused.status_code, f'href="{referrer}">back' in refused.text) == (409, is_linked)
