"""No click on a mission's pages spends more than its button showed."""

import json

import pytest

from missions.models import Run
from research.models import Job
from tests.missions.pressing import button, reprice

DAILY = {"repeat": "daily", "at": "06:00"}


@pytest.mark.parametrize(("price", "held"), [(301, 0), (300, 300), (200, 200)])
def test_run_now_buys_at_the_shown_price_or_a_lower_one(ada, price, held):
    mission = ada.start_mission(**DAILY)
    run_now = button(ada, mission.get_absolute_url(), "Run now · 310 credits")

    reprice(price=price)

    assert ("now costs 311 credits" in run_now().text, ada.credits()[1]) == (not held, held)


def test_a_stale_run_now_does_not_become_a_feed_scan_or_deep_research(ada):
    mission = ada.start_mission(provider="auto", **DAILY)
    run_now = button(ada, mission.get_absolute_url(), "Run now · free")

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
