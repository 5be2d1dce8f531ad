"""No click on a mission's pages spends more than its button showed."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from missions.models import Mission, Run
from research.models import Job, ProviderSettings
from tests.missions.pressing import button, reprice, words_of
from vault import consents

DAILY = {"repeat": "daily", "at": "06:00"}


@pytest.mark.parametrize(("price", "held"), [(301, 0), (300, 300), (200, 200)])
def test_run_now_buys_at_the_shown_price_or_a_lower_one(ada, price, held):
    mission = ada.start_mission(**DAILY)
    run_now = button(ada, mission.get_absolute_url(), "Run now · 310 credits")

    reprice(price=price)

    assert ("now costs 311 credits" in run_now().text, ada.credits()[1]) == (not held, held)


def test_a_stale_run_now_does_not_become_a_feed_scan_or_deep_research(ada, feed):
    mission = ada.start_mission(provider="auto", **DAILY)
    run_now = button(ada, mission.get_absolute_url(), "Run now")

    ada.api("PATCH", f"/missions/{mission.pk}", {"objective": "A deep dive"})

    assert (run_now().status_code, Run.objects.count()) == (409, 0)


@pytest.mark.parametrize(("answer_price", "spent"), [(10, 320), (15, 315), (900, 300)])
def test_a_runs_later_steps_stay_within_the_shown_price(ada, work, answer_price, spent):
    ada.note("Heat pumps", "Ours is loud.")
    mission = ada.start_mission(**DAILY, **ada.sharing())
    button(ada, mission.get_absolute_url(), "Run now · 320 credits")()

    reprice(answer_price=answer_price)
    work.until_idle()

    run = Run.objects.get()
    assert (run.status, ada.credits()[2]) == ("completed", spent)
    assert ("more than you agreed to" in run.remark) == (spent != 320)


def test_a_next_step_whose_price_rose_is_not_bought_and_stays_on_offer(ada, sim, work):
    steps = [{"title": "More", "brief": "Look into it"}]
    sim.say("It rose [cite: 1].\n\n**Sources:**\n1. [a.example](https://a.example/)")
    sim.say(
        json.dumps({"summary": "S", "new": [], "changed": [], "dropped": [], "next_steps": steps})
    )
    page = ada.start_mission(review="always").get_absolute_url()
    work.until_idle()
    take = button(ada, page, "Research this · 300 credits")

    reprice(price=400)

    assert (take().status_code, Job.objects.count()) == (409, 2)
    button(ada, page, "Research this · 400 credits")()
    assert ada.credits()[1] == 400


@pytest.mark.parametrize("schedule", [{}, DAILY, DAILY | {"run_now": "on"}])
def test_the_form_for_new_research_refuses_a_dearer_choice_than_its_button_showed(ada, schedule):
    start = button(ada, "/missions/new/", "Start · 300 credits")

    page = start(objective="Kept", provider="gemini-deep-research-max", **schedule).text

    assert ("you agreed to 300" in page, ">\nKept</textarea>" in page) == (True, True)
    assert (Mission.objects.count(), ada.credits()) == (0, (5000, 0, 0))


def test_a_notes_only_mission_is_held_to_its_own_price_and_not_to_the_webs(ada):
    ada.note("Heat pumps", "Ours is loud.")
    fields = DAILY | ada.sharing("notes_only")

    assert "now costs 20 credits" in ada.mission_form(shown_price=19, **fields).text
    assert ada.start_mission(shown_price=20, **fields).next_run_at


def test_a_form_that_could_show_no_price_agrees_to_none(ada):
    ada.start_mission(provider="gemini-grounding", **DAILY)
    ProviderSettings.objects.update(paused_until=timezone.now() + timedelta(hours=1))

    preview = ada.mission_form(path="/missions/new/preview/", provider="quick").text

    assert "Every quick provider is paused" in preview
    assert 'name="shown_price" value="0"' in preview


def test_saving_a_schedule_refuses_a_price_that_its_button_did_not_show(ada):
    mission = ada.start_mission(**DAILY)
    save = button(ada, f"/missions/{mission.pk}/edit/", "Save · 310 credits a run")

    assert "now costs 1,510 credits" in save(provider="gemini-deep-research-max").text
    assert Mission.objects.get().depth == "standard"
    save(provider="gemini-deep-research-max", shown_price=1510)
    assert Mission.objects.get().depth == "max"


def test_resuming_a_schedule_shows_and_keeps_to_its_price(ada):
    page = ada.start_mission(**DAILY).get_absolute_url()
    button(ada, page, "Pause")()
    resume = button(ada, page, "Resume · 310 credits a run")

    reprice(price=400)

    assert (resume().status_code, Mission.objects.get().state) == (409, "paused")
    button(ada, page, "Resume · 410 credits a run")()
    assert Mission.objects.get().next_run_at


@pytest.mark.parametrize("presses", [["Pause", "Archive", "Restore"], ["Archive", "Restore"]])
def test_restoring_a_mission_leaves_its_schedule_paused(ada, work, presses):
    page = ada.start_mission(**DAILY).get_absolute_url()
    for words in presses:
        button(ada, page, words)()

    work.wait(days=2)

    assert (Mission.objects.get().state, Run.objects.count()) == ("paused", 0)


def test_restoring_a_mission_without_a_schedule_has_nothing_to_pause(ada):
    page = ada.start_mission().get_absolute_url()
    button(ada, page, "Archive")()
    button(ada, page, "Restore")()

    assert Mission.objects.get().state == "active"


def test_a_consent_is_held_to_the_price_of_the_chosen_mode(ada):
    ada.note("Heat pumps", "Ours is loud.")
    mission = ada.start_mission(**DAILY)
    give = button(ada, f"/missions/{mission.pk}/consent/", "Give consent")

    reprice(answer_price=50)

    assert "costs 100 credits, and you agreed to 20" in give(**ada.sharing("notes_only")).text
    assert (consents.current(mission.pk), Mission.objects.get().notes_only) == (None, False)
    reprice(answer_price=10)
    give(**ada.sharing())
    assert consents.current(mission.pk).mode == "web_then_notes"


def test_allowing_the_web_shows_and_keeps_to_the_webs_price(ada):
    ada.note("Heat pumps", "Ours is loud.")
    mission = ada.start_mission(**DAILY, **ada.sharing("notes_only"))
    ada.submit(f"/missions/{mission.pk}/consent/revoke/")
    page = f"/missions/{mission.pk}/consent/"
    allow = button(ada, page, "Research the web instead · 310 credits a run")

    reprice(price=400)

    assert (allow().status_code, Mission.objects.get().notes_only) == (409, True)
    assert "Run now · 410 credits" in words_of(button(ada, page, "Research the web")().text)


def test_a_program_can_name_the_most_that_it_will_pay(ada):
    path = f"/missions/{ada.start_mission(**DAILY).pk}/run"

    refused = ada.api("POST", f"{path}?atMost=309")

    assert (refused.status_code, "price_rose" in refused.text) == (409, True)
    assert ada.api("POST", f"{path}?atMost=310").status_code == 202
