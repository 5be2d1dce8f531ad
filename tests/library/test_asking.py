"""One box over reports, sources, tracked values and notes, and answers from them."""

import re
from urllib.parse import urlencode

import pytest

from accounts import tokens
from library import listing
from plumbing.errors import NotFound
from research.jobs import intake
from research.jobs.intake import Draft
from research.models import Job, Order
from research.providers.gemini import DEEP_RESEARCH
from tests import world
from tests.library.conftest import QUESTION
from tests.missions.markers import SECRET, received
from tests.missions.pressing import button, words_of
from tests.support import database_dump
from vault import audit, consents

ASKED = f"/library/?{urlencode({'q': QUESTION})}"


def search(person, q=QUESTION, token=None, **more):
    return person.api("GET", f"/search?{urlencode({'q': q, **more})}", token=token).json()["items"]


@pytest.fixture
def private(ada, sim, work):
    note = ada.note("Aira", f"Aira offered me a price cut, with the code {SECRET}.")
    sim.say(f"# Mine\n\nAira offered a price cut with the code {SECRET}.")
    mission = ada.start_mission("Aira price cut", **ada.sharing("notes_only"))
    work.until_idle()
    return mission, note


def test_a_question_finds_its_passages_and_no_others(ada, ben, reports):
    found = {each["taskId"]: each for each in search(ada)}

    assert set(found) == set(reports[:2])
    assert found[reports[0]]["passage"] == "Aira cut its price to 21,900 EUR."
    assert found[reports[0]]["url"].endswith("#section-pricing")
    assert 'id="section-pricing"' in ada.read(f"/research/{reports[0]}/")
    assert "<mark>Aira</mark> <mark>cut</mark>" in ada.read(ASKED)
    assert search(ben) == search(ada, "What is known of Martian rainfall?") == []
    assert [each["taskId"] for each in search(ada, since=found[reports[1]]["date"])] == [reports[1]]


def test_it_finds_tracked_values_with_their_history_and_saved_pages(ada, work, web):
    web.publish("Ferries", "The ferry to Skagen sails at noon.", "Dogs travel in the kennel aft.")
    ada.ask("When does the ferry to Skagen sail?", provider="engine")
    work.until_idle()
    mission = world.watch_a_page(ada, work)

    (value,) = search(ada, "What is the price of the heat pump?", missionId=mission.pk)
    (page,) = search(ada, "Where do dogs travel?")

    assert re.search(r"8,900 EUR from .*Before that, 9,400 EUR", value["passage"])
    assert (page["kind"], "kennel" in page["passage"]) == ("source", True)
    assert '<mark id="place">' in ada.read(page["url"].partition("#")[0])


def test_private_reports_need_the_scope_and_notes_are_only_in_the_browser(ada, private):
    plain = tokens.issue_api_token(ada.user, name="plain")

    assert search(ada, token=plain) == []
    assert [each["kind"] for each in search(ada)] == ["report"]
    assert "Your note" in ada.read(ASKED)


@pytest.mark.parametrize("writer", ["vendor", "model"])
def test_an_answer_cites_report_and_place_and_sends_nothing_private(
    ada, sim, work, reports, private, writer, request
):
    model = request.getfixturevalue("model") if writer == "model" else None
    press, before = button(ada, ASKED, "Answer"), len(sim.runs)
    press(), press()
    work.until_idle()

    job = Job.objects.get(kind="question")
    answer = ada.job(job.pk)["result"]["answer"]
    sent = model.received if model else "".join(map(received, sim.runs[before:]))
    assert (SECRET in sent, "berth" in sent, "newer" in sent) == (False, False, True)
    assert answer["answer"].index("19,900") < answer["answer"].index("21,900")
    assert [each["title"] for each in answer["citations"]] == [
        "Rivals in April",
        "Rivals in March · Pricing",
    ]
    assert "Open it in your library" in ada.read(f"/research/{job.pk}/citations/0/1/")
    assert [each.text for each in job.order.library.excerpts] == ["", ""]
    assert "19,900" not in database_dump()
    assert ada.api("POST", f"/research/async/{job.pk}/links", {}).status_code == 403


def test_a_follow_up_searches_again_and_sits_under_the_answer(ada, sim, work, reports):
    button(ada, ASKED, "Answer")()
    work.until_idle()
    first = Job.objects.get(kind="question")

    fields = {"text": "And what does a berth on night trains cost?", "once": first.pk}
    ada.submit(f"/library/answer/{first.pk}/", **fields)
    work.until_idle()

    assert "90 EUR" in received(sim.runs[-1])
    assert "berth on night trains" in ada.read(first.get_absolute_url())
    assert len(re.findall('class="title"', ada.read("/library/"))) == 4


@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_private_material_goes_only_when_asked_for_and_under_the_missions_consent(
    ada, sim, work, private, is_withdrawn
):
    mission, note = private
    assert "with my notes" not in ada.read(ASKED)
    press = button(ada, f"{ASKED}&mission={mission.pk}", "Answer with my notes too")
    if is_withdrawn:
        ada.submit(f"/notes/{note.pk}/mark/", never_share="yes")

    press()
    work.until_idle()

    job = Job.objects.get(kind="question")
    on_receipts = "".join(
        line.sent for line in audit.read(audit.rows_of(ada.user).filter(receipt__job_id=job.pk))
    )
    assert (job.is_private, job.state) == (True, "completed")
    assert (
        received(sim.runs[-1]).count(SECRET)
        == on_receipts.count(SECRET)
        == (0 if is_withdrawn else 2)
    )


def test_nobody_can_ask_under_another_persons_consent(ben, private):
    mission, _ = private
    query = f"?{urlencode({'q': QUESTION, 'mission': mission.pk})}"
    pages = [
        ben.read(f"/library/{query}"),
        ben.submit(f"/library/answer/{query}", private="on", key=mission.pk).text,
    ]

    assert not any(
        each in page for page in pages for each in ("with my notes", SECRET, mission.title + "<")
    )
    with pytest.raises(NotFound):
        intake.accept(
            ben.user, Draft(DEEP_RESEARCH, Order("q"), consent=consents.current(mission.pk))
        )
    assert not Job.objects.filter(owner=ben.user).exists()


def test_a_stale_button_sends_nothing_after_a_revocation_or_to_another_model(
    ada, work, reports, private, settings
):
    mission, _ = private
    with_notes = button(ada, f"{ASKED}&mission={mission.pk}", "Answer with my notes too")
    plain = button(ada, ASKED, "Answer")
    ada.submit(f"/missions/{mission.pk}/consent/revoke/")
    settings.LLM_BASE_URL = "http://127.0.0.1:9/v1"

    assert "needs your consent" in words_of(with_notes().text)
    assert "Another model would answer" in plain().text
    assert not Job.objects.filter(kind="question").exists()


def test_plan_versions_and_questions_sit_under_their_report(ada, work):
    step = None
    for body in ({"planOnly": True}, {"planOnly": True}, {}):
        step = ada.ask("Tidal power", previousTaskId=step, **body)
        work.until_idle()
    ada.submit(f"/research/{step}/ask/", text="Which site is best?", key=step)
    work.until_idle()

    page = ada.read("/library/")

    assert re.findall(r'class="title" href="/research/([\w-]+)/', page) == [step]
    assert "Plan: version 1Plan: version 2Question: Which site is best?" in words_of(page)
    counts = [listing.pages(Job.objects.all(), folded=folded).count for folded in (True, False)]
    assert counts == [1, 4]
