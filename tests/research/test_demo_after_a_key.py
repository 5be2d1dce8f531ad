"""What was begun with the demo goes on with it once a key is added, and never costs real money."""

import uuid

import pytest

from research.models import Job


@pytest.fixture
def add_key(sim, work, settings):
    keys = settings.VENDOR_KEYS
    settings.VENDOR_KEYS = dict.fromkeys(keys, "")

    def add():
        work.until_idle()
        settings.VENDOR_KEYS = keys

    return add


def test_a_demo_report_and_its_mission_do_not_complain(ada, sim, work, add_key):
    mission = ada.start_mission(provider="demo")
    add_key()
    report = Job.objects.get().pk

    for path in (
        f"/missions/{mission.pk}/",
        f"/research/{report}/",
        f"/missions/{mission.pk}/edit/",
    ):
        assert "not set up" not in ada.read(path)

    ada.submit(f"/research/{report}/ask/", text="Why?", key=uuid.uuid4())
    ada.ask("Go deeper", previousTaskId=str(report))
    work.until_idle()
    assert list(Job.objects.values_list("provider_id", "state")) == [("demo", "completed")] * 3
    assert sim.creates == []


def test_an_edit_keeps_the_demo_until_another_provider_is_chosen(ada, add_key):
    mission = ada.start_mission(provider="demo")
    add_key()
    edit = f"/missions/{mission.pk}/edit/"
    assert 'value="demo"' in ada.read(edit)

    for provider in ("demo", "gemini-deep-research"):
        assert ada.mission_form(path=edit, provider=provider).redirect_chain
        mission.refresh_from_db()
        assert mission.provider_id == provider

    assert 'value="demo"' not in ada.read(edit)


def test_a_demo_plan_can_still_be_approved(ada, work, add_key):
    plan = ada.ask(planOnly=True, provider="demo")
    add_key()

    job = ada.ask("Go ahead", previousTaskId=plan)
    work.until_idle()

    assert (ada.status(job), ada.job(job)["providerId"]) == ("completed", "demo")


def test_nothing_new_can_be_begun_with_the_demo(ada, add_key):
    add_key()

    refusal = ada.api("POST", "/research/async", {"query": "q", "provider": "demo"}).json()

    assert refusal["error"]["code"] == "unknown_provider"
    assert 'value="demo"' not in ada.read("/missions/new/")


def test_made_up_findings_are_not_told_to_a_real_provider(ada, sim, work, add_key):
    mission = ada.start_mission(provider="demo")
    add_key()
    ada.mission_form(path=f"/missions/{mission.pk}/edit/", provider="gemini-deep-research")

    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()

    assert "Earlier findings" not in sim.runs[0].text
