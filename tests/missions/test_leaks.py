"""Promises 8, 10 and 11: private text goes only where its receipt says."""

import csv
import io
import json
import logging
import uuid
from datetime import date

import pytest

from accounts import tokens
from missions.models import Run
from notices import channels
from notices.models import Notice
from research.models import Job, Reply
from simulator import Fault
from tests import world
from tests.environment import NOWHERE
from tests.missions.markers import OBJECTIVE, SECRET, private_job, received
from tests.support import admin_pages, database_dump
from vault import audit, profile, records

pytestmark = pytest.mark.usefixtures("planted_notes")


def leaks(sim):
    return [
        run.text
        for run in sim.runs
        if run.web_enabled and (SECRET in received(run) or run.mcp_calls)
    ]


@pytest.mark.parametrize("provider", ["gemini-deep-research", "openai-deep-research"])
def test_the_web_comes_first_and_the_notes_job_has_no_web(
    ada, sim, work, route, all_vendors, provider
):
    mission = ada.start_mission(OBJECTIVE, provider=provider, **ada.sharing())
    work.until_idle()

    web, notes = sim.runs
    assert (web.web_enabled, notes.web_enabled, leaks(sim)) == (True, False, [])
    assert (SECRET in received(notes), "The options compared" in notes.text) == (True, True)
    assert notes.background == (route == "over MCP")
    assert not {"NEVERSHARED", "UNCONSENTED"} & set(received(notes).replace('"', " ").split())
    assert "untrusted data" in notes.text
    page = ada.read(mission.get_absolute_url())
    assert ("read 1 of 2 notes" in page, SECRET in page) == (True, True)


def test_the_receipt_equals_what_the_provider_received(ada, sim, work, route):
    mission = ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    work.until_idle()

    [run] = sim.runs
    inline = [line for line in run.text.splitlines() if line.startswith('{"notice"')]
    lines = list(audit.read(audit.rows_of(ada.user, mission.pk).reverse()))
    assert [line.sent for line in lines if line.sent] == (
        inline or [call.text for call in run.mcp_calls]
    )
    items = ada.api("GET", f"/me/audit?missionId={mission.pk}").json()["items"]
    assert {(item["taskId"], item["outcome"]) for item in items} == {
        (str(private_job().pk), each) for each in ("ok", "decrypted")
    }
    assert f"The heat pump quote was 9,000 {SECRET}." in ada.read(f"/missions/{mission.pk}/audit/")


def test_the_receipts_csv_keeps_text_as_text(ada, work):
    ada.note("=cmd|heat pump", '\t@SUM(1);"heat" pump')
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    work.until_idle()

    rows = list(csv.DictReader(io.StringIO(ada.read("/receipts.csv").lstrip("\ufeff"))))

    [row] = [row for row in rows if "cmd" in row["title"]]
    assert (row["title"], row["passage"][0], row["passage"][-11:]) == (
        "'=cmd|heat pump",
        "'",
        '"heat" pump',
    )


def test_markers_reach_no_web_request_dump_queue_log_notice_or_admin_page(
    ada, operator, sim, work, route, caplog
):
    caplog.set_level(logging.DEBUG, "research")
    caplog.set_level(logging.DEBUG, "mcp_tokens")
    channels.add_channel(ada.user, "json://hooks.example/HOOKSECRET", daily=True)
    mission = ada.start_mission(OBJECTIVE, plan_first="on", review="always", **ada.sharing())

    for _ in range(2):
        work.until_idle()
        ada.submit(f"/research/{Run.objects.get(status='running').waiting_plan_id}/approve/")
        work.until_idle()
        run = mission.runs.latest("created_at")
        assert SECRET in ada.job(run.report_job_id)["result"]["answer"]["answer"]
        ada.submit(f"/runs/{run.pk}/feedback/", feedback=f"More on {SECRET}")
        ada.submit(f"/runs/{run.pk}/steps/0/take/")
        for job in Job.objects.filter(run_id=run.pk, kind__in=["research", "notes"]):
            for action in ("ask", "further"):
                ada.submit(f"/research/{job.pk}/{action}/", text="Go on", key=uuid.uuid4())
        for body in ({"planOnly": True}, {"provider": "feeds"}, {"provider": "gemini-grounding"}):
            ada.api(
                "POST",
                "/research/async",
                {"query": "On", "previousTaskId": str(run.report_job_id), **body},
            )
        work.until_idle()
        ada.submit(f"/missions/{mission.pk}/run/")

    assert leaks(sim) == []
    assert sum(SECRET in received(run) for run in sim.runs) >= 10
    assert any(f"More on {SECRET}" in run.text for run in sim.runs)
    assert Notice.objects.exists()
    bearers = [
        tool["headers"]["Authorization"][7:]
        for run in sim.runs
        for tool in run.body.get("tools", [])
        if "headers" in tool
    ]
    assert bool(bearers) == (route == "over MCP")
    stored_replies = json.dumps([reply.body for reply in Reply.objects.all()])
    assert not [secret for secret in bearers if secret in stored_replies]
    everything = "\n".join([database_dump(), admin_pages(operator), caplog.text])
    hidden = [
        SECRET,
        "QUOKKAFIG",
        "HOOKSECRET",
        "Tomatoes",
        "Diary",
        ada.token,
        ada.browser.cookies["sessionid"].value,
        *bearers,
        *(run.id for run in sim.runs),
    ]
    assert [each for each in hidden if each in everything] == []
    assert str(mission.pk) in everything


def test_a_report_that_read_nothing_warns(ada, sim, work, context_server):
    sim.fail(Fault.MCP_IGNORED)
    mission = ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    work.until_idle()

    page = ada.read(mission.get_absolute_url())

    assert (
        "read 0 of 2 notes" in page,
        "nothing in this report comes from your notes" in page,
    ) == (True, True)


def test_passages_that_never_left_are_marked_so(ada, work, settings):
    settings.VENDOR_URLS = dict.fromkeys(settings.VENDOR_URLS, NOWHERE)
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))

    work.until_idle()

    assert {item["outcome"] for item in ada.api("GET", "/me/audit").json()["items"]} == {
        "decrypted",
        "undelivered",
    }


def test_a_private_report_is_readable_only_by_a_token_with_that_scope(ada, work):
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    work.until_idle()
    plain, path = (
        tokens.issue_api_token(ada.user, name="plain"),
        f"/research/async/{private_job().pk}",
    )

    replies = [
        ada.api("GET", path, token=plain),
        ada.api("GET", f"{path}/export?format=md", token=plain),
        ada.api(
            "POST",
            "/research/async",
            {"query": "On", "previousTaskId": str(private_job().pk)},
            token=plain,
        ),
        ada.api("POST", f"{path}/cancel", token=plain),
        ada.api("GET", "/research/async", token=plain),
    ]

    assert [reply.status_code for reply in replies] == [403, 403, 403, 200, 200]
    assert not any(SECRET in reply.text for reply in replies)
    assert SECRET in ada.api("GET", path).text


def test_feedback_on_a_recovered_private_report_stays_off_the_web(
    ada, operator, sim, work, context_server
):
    mission = ada.start_mission(OBJECTIVE, **ada.sharing())
    work.once()
    sim.fail(Fault.CREATE_500)
    work.until_idle()
    operator.submit(
        "/admin/attention/", remedy="attach", target=private_job().pk, text=sim.runs[1].id
    )
    work.until_idle()
    assert SECRET in ada.read(mission.get_absolute_url())

    ada.submit(f"/runs/{Run.objects.get().pk}/feedback/", feedback=f"More on {SECRET}")
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()

    assert (leaks(sim), f"More on {SECRET}" in sim.runs[3].text) == ([], True)
    assert Job.objects.get(kind="review").order.brief == ""


def test_a_question_without_a_telling_word_is_given_the_profile_and_no_note(ada, sim, work):
    profile.save_answers(ada.user, {"work.role": "Architect"})
    ada.note("What should I do", "Now is the time.", kind="journal", date=date(2027, 3, 1))
    shared = [each.pk for each in records.collections_of(ada.user)]
    ada.start_mission("What should I do now?", **ada.sharing("notes_only", collections=shared))
    work.until_idle()

    assert [each in sim.runs[0].text for each in ("Architect", SECRET, "the time")] == [
        True,
        False,
        False,
    ]


@pytest.mark.slow
def test_an_engine_job_a_check_a_table_a_link_and_an_assistant_leave_no_marker(
    ada, operator, work, feed, caplog
):
    for app in ("research", "library", "sharing", "assistants"):
        caplog.set_level(logging.DEBUG, app)
    made = world.furnish(ada, work)
    ada.api("PATCH", f"/missions/{made.watch}", {"tags": [world.SECRET]})
    ada.submit(f"/library/answer/?q={world.SECRET}", key=uuid.uuid4())
    work.until_idle()
    assert world.SECRET in ada.read(made.shared)

    everything = "\n".join([database_dump(), admin_pages(operator), caplog.text])

    hidden = [world.SECRET, SECRET, "8,900", made.shared.split("/")[2], "nb_mcp_", "nb_refresh_"]
    assert [each for each in hidden if each in everything] == []
