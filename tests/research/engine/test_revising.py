"""Revising a section, and follow-ups that start from what was gathered."""

import uuid

import pytest

from research.models import Job
from research.reports import sections
from tests.research.engine.conftest import plan_of
from tests.sharing.visiting import link

BOTH = "What does the Cirrus heat pump cost?\nHow long is the Borealis warranty?"


def revise(person, job, section, instruction="Go deeper on the extended warranty"):
    body = {"section": section, "instruction": instruction}
    return person.api("POST", f"/research/async/{job}/revise", body)


@pytest.fixture
def extension(web):
    return lambda: web.publish("Extension", "An extended Borealis warranty costs 450 EUR.", host=1)


@pytest.mark.parametrize("driver", ["web", "model"])
def test_one_section_is_reworked_and_the_rest_stays(
    ada, research, result, web, pumps, extension, request, driver
):
    request.getfixturevalue(driver)
    old = research(BOTH)
    url, _ = extension(), web.fetched.clear()

    reply = revise(ada, old.id, "warranty")
    new = result(reply.json()["taskId"])

    assert reply.status_code == 202
    assert new.text.split("\n## ")[:2] == old.text.split("\n## ")[:2]
    assert all(words in new.text.split("\n## ")[2] for words in ("seven years", "450 EUR"))
    assert new.urls == [*old.urls, url]
    assert not set(old.urls) & set(web.fetched)
    assert result(old.id).text == old.text
    assert (
        "<ins>An extended Borealis warranty costs 450 EUR"
        in ada.browser.get(f"/research/{new.id}/").text
    )
    assert "a newer version of this report" in ada.read(f"/research/{old.id}/")
    assert revise(ada, old.id, "warranty").json()["taskId"] == new.id

    ada.submit(f"/research/{old.id}/delete/")
    assert "The earlier version has been deleted" in ada.read(f"/research/{new.id}/")
    assert "7,900 EUR" in ada.read(f"/research/{new.id}/sources/1/")


def test_without_a_model_a_revision_leaves_out_what_it_is_told_to(ada, research, result, pumps):
    old = research("What does a heat pump cost with installation?")
    assert "Cirrus" in old.text

    new = result(revise(ada, old.id, "0", "Leave out Cirrus").json()["taskId"])

    assert ("Cirrus" in new.text, "9,400 EUR" in new.text) == (False, True)


def test_a_capable_model_starts_from_the_sections_evidence(
    ada, research, work, web, pumps, capable
):
    old = research()
    capable.calls.clear(), web.queries.clear()

    ada.submit(f"/research/{old.id}/revise/", text="Shorter", section="0", once=uuid.uuid4())
    work.until_idle()

    assert "9,400 EUR" in capable.asked_to("drive")[0].material.partition("<notebook>")[2]
    assert (Job.objects.get(parent=old.id).state, web.queries) == ("completed", [])


def test_a_mission_and_a_link_show_the_newest_version_whole(ada, work, result, pumps, model):
    mission = ada.start_mission(BOTH, provider="engine", repeat="daily", at="06:00", run_now="on")
    old = Job.objects.get().pk
    ada.api("POST", f"/research/async/{old}/steer", {"finish": True})
    work.until_idle()

    new = result(revise(ada, old, 2, "Shorter please").json()["taskId"])

    assert "before the research had ended" in new.notices[0]
    assert "7,900 EUR with installation" in ada.read(link(ada, new.id)).partition("Sources")[0]
    assert "Revised: Shorter please" in ada.read(mission.get_absolute_url())
    ada.submit(f"/research/{old}/delete/")
    assert "Revised: Shorter please" in ada.read(mission.get_absolute_url())


def test_a_failed_model_never_turns_a_written_section_into_quotes(
    ada, research, result, pumps, model
):
    old = research(BOTH)
    model.script["write"] = (401, {})

    new = result(revise(ada, old.id, 2).json()["taskId"])

    assert (new.status, new.error["code"]) == ("failed", "model_failed")
    assert "Try again" in ada.read(f"/research/{new.id}/")


def test_a_section_that_is_not_there_gets_the_list(ada, work, research, pumps):
    vendors, own = ada.ask(), research(BOTH).id
    work.wait(seconds=30)

    message = revise(ada, own, "Backups").json()["error"]["message"]
    assert "2 “How long is the Borealis warranty?”" in message
    assert revise(ada, vendors, 1).json()["error"]["code"] == "not_supported"


@pytest.mark.parametrize("code", ["````\n```\n## Inside\n````", "```\n~~~\n## Inside\n```"])
def test_a_fence_inside_code_hides_no_section_and_makes_none(code):
    text = f"## Use\n\n{code}\n\n## Price\n\nIt is free."

    assert [each.heading for each in sections.of(text)] == ["", "Use", "Price"]


@pytest.mark.parametrize(("days", "is_repeated"), [(0, False), (3, True)])
def test_a_follow_up_repeats_no_recent_search_or_page(
    research, work, web, pumps, model, days, is_repeated
):
    model.script["plan"] = plan_of(("What is the Borealis warranty?", "Borealis price"))
    first = research()
    work.wait(days=days)
    web.fetched.clear(), web.queries.clear()

    job = research("And the Borealis warranty?", previousTaskId=first.id)

    assert "seven years" in job.text
    assert ("Borealis price" in web.queries, pumps.borealis in web.fetched) == (is_repeated,) * 2


def test_an_export_can_include_the_answers(ada, work, research, pumps):
    job = research()
    ada.submit(f"/research/{job.id}/ask/", text="How long is the warranty?", once=uuid.uuid4())
    work.until_idle()
    path = f"/research/async/{job.id}/export"

    assert "How long" not in ada.api("GET", path).text
    answer = ada.api("GET", f"{path}?followUps=true").text.partition("## How long is the")[2]
    assert "seven years" in answer
    assert "How long" in ada.browser.get(f"/research/{job.id}/export/md?follow-ups").text
