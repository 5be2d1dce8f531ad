"""Research that reads notes: promises 6, 8, 10 and 11, with planted markers."""

import csv
import io
import json
import logging
import uuid
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group

from accounts import tokens
from accounts.models import Site
from mcp_tokens.models import Token
from missions.models import Mission, Run
from notices import channels
from notices.models import Notice
from research.models import Job, Reply
from simulator import Fault
from tests.environment import NOWHERE
from tests.support import admin_pages, database_dump
from vault import audit, grants
from vault.models import Consent, Grant

SECRET = "ZEBRAPLUM"
OBJECTIVE = "Heat pump grants QUOKKAFIG"


@pytest.fixture(params=["over MCP", "inline"])
def route(request):
    if request.param == "over MCP":
        request.getfixturevalue("context_server")
    return request.param


@pytest.fixture(autouse=True)
def _notes(ada):
    ada.note(f"Our heat pump {SECRET}", f"The heat pump quote was 9,000 {SECRET}.")
    ada.note("Gardening", "Tomatoes need sun.")
    ada.note("Heat pump loan", "NEVERSHARED", never_share=True)
    ada.note("Heat pump diary", "UNCONSENTED", collection="Diary")


def received(run):
    return run.text + "".join(call.text for call in run.mcp_calls)


def leaks(sim):
    return [
        run.text
        for run in sim.runs
        if run.web_enabled and (SECRET in received(run) or run.mcp_calls)
    ]


def private_job():
    return Job.objects.filter(kind="notes").earliest("created_at")


def test_without_the_tick_in_the_box_nothing_is_shared(ada, sim, work, route):
    assert 'name="share_context" id="id_share_context">' in ada.read("/missions/new/")
    mission = ada.start_mission(OBJECTIVE, **ada.sharing(share_context=""))
    ada.submit(f"/missions/{mission.pk}/consent/", **ada.sharing(share_context=""))
    work.until_idle()

    assert (Consent.objects.count(), sim.billed_runs, SECRET in received(sim.runs[0])) == (
        0,
        1,
        False,
    )


def test_the_form_names_the_records_recipient_retention_price_and_expiry(ada, route):
    mission = ada.start_mission(OBJECTIVE, repeat="daily", at="06:00", review="never")

    page = ada.read(f"/missions/{mission.pk}/consent/")
    ada.consent(mission, days="")

    total = 600 if route == "over MCP" else 310
    for words in (
        "2 records",
        "Google (Gemini API)",
        "55 days",
        f"{total} credits a run",
        'value="30"',
    ):
        assert words in page
    assert ('value="together"' in page) == (route == "over MCP")
    consent = Consent.objects.get()
    assert (
        consent.wording_version,
        round((consent.expires_at - consent.created_at) / timedelta(days=1)),
    ) == (1, 30)
    assert (
        "less than or equal to 90"
        in ada.submit(f"/missions/{mission.pk}/consent/", **ada.sharing(days=91)).text
    )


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


def test_together_needs_its_own_warning_accepted_and_a_context_server(ada, sim, work, route):
    assert "Accept the risk" in ada.mission_form(OBJECTIVE, **ada.sharing("together")).text

    page = ada.mission_form(OBJECTIVE, **ada.sharing("together", accept_risk="on")).text
    work.until_idle()

    if route == "inline":
        assert ("needs a context server" in page, Mission.objects.count()) == (True, 0)
        return
    assert (sim.runs[0].web_enabled, SECRET in received(sim.runs[0])) == (True, True)
    ada.ask("Go on", previousTaskId=str(Job.objects.get().pk))
    work.until_idle()
    assert sim.runs[1].web_enabled is False


def test_a_report_that_read_nothing_warns(ada, sim, work, context_server):
    sim.fail(Fault.MCP_IGNORED)
    mission = ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    work.until_idle()

    page = ada.read(mission.get_absolute_url())

    assert (
        "read 0 of 2 notes" in page,
        "nothing in this report comes from your notes" in page,
    ) == (True, True)


@pytest.mark.parametrize(
    "fault",
    [
        None,
        Fault.FAILS_AFTER_MCP,
        Fault.CREATE_500,
        Fault.NEVER_FINISHES,
        Fault.CANCELLED_BY_PROVIDER,
    ],
)
def test_the_token_and_the_grant_die_with_the_job_however_it_ends(
    ada, sim, work, context_server, fault
):
    if fault:
        sim.fail(fault)
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    work.until_idle()

    assert (Token.objects.get().consumed_at is not None, Grant.objects.count()) == (True, 0)
    assert sim.call_mcp(sim.runs[0], "search_notes", {"query": "pump"}).http_status == 401


def test_revoking_cuts_off_a_live_job_and_deletes_it_at_the_provider(
    ada, sim, work, context_server
):
    sim.hold()
    mission = ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    work.once()
    assert SECRET in sim.call_mcp(sim.runs[0], "search_notes", {"query": "pump"}).text
    assert "300 credits are still charged" in ada.read(f"/missions/{mission.pk}/consent/")
    assert "A running job" in ada.read("/mission-tokens/")

    page = ada.submit(f"/missions/{mission.pk}/consent/revoke/").text

    assert "cannot be recalled" in page
    assert sim.call_mcp(sim.runs[0], "search_notes", {"query": "pump"}).http_status == 401
    work.until_idle()
    assert (sim.runs[0].cancelled, sim.runs[0].deleted, ada.credits()) == (
        True,
        True,
        (4700, 0, 300),
    )


def test_a_private_run_is_deleted_at_the_provider_after_a_day(ada, sim, work, context_server):
    ada.start_mission(OBJECTIVE, **ada.sharing())
    work.until_idle()
    work.wait(hours=23)
    assert [run.deleted for run in sim.runs] == [False, False]

    work.wait(hours=2)

    assert [run.deleted for run in sim.runs] == [False, True]


def test_a_provider_that_cannot_delete_is_not_asked_for_ever(ada, sim, work, context_server):
    sim.fail(Fault.DELETE_501, times=None)
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))

    work.until_idle(timedelta(days=3))

    assert (private_job().due_at, private_job().sealed_upstream_id) == (None, b"")


def test_consent_that_ends_while_a_job_waits_sends_nothing(ada, sim, work, route):
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    Site.objects.update(context_access_enabled=False)

    work.until_idle()

    assert (sim.creates, private_job().error_code, ada.credits()) == (
        [],
        "no_consent",
        (5000, 0, 0),
    )


def test_passages_that_never_left_are_marked_so(ada, work, settings):
    settings.VENDOR_URLS = dict.fromkeys(settings.VENDOR_URLS, NOWHERE)
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))

    work.until_idle()

    assert {item["outcome"] for item in ada.api("GET", "/me/audit").json()["items"]} == {
        "decrypted",
        "undelivered",
    }


def test_changing_the_objective_or_the_recipient_asks_again(ada, all_vendors):
    schedule = {"repeat": "daily", "at": "06:00"}
    mission = ada.start_mission(OBJECTIVE, **schedule, **ada.sharing())

    def still_consented(objective, **changes):
        ada.mission_form(objective, f"/missions/{mission.pk}/edit/", **schedule, **changes)
        return Consent.objects.live().exists()

    assert still_consented(OBJECTIVE, title="Renamed", provider="gemini-deep-research-max")
    assert not still_consented(OBJECTIVE, provider="openai-deep-research")
    ada.consent(mission)
    assert not still_consented("Something else", provider="openai-deep-research")


def test_a_private_report_goes_to_no_other_recipient_and_needs_live_consent(
    ada, sim, work, all_vendors
):
    mission = ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    work.until_idle()

    def further(**body):
        return ada.api(
            "POST",
            "/research/async",
            {"query": "On", "previousTaskId": str(private_job().pk), **body},
        ).status_code

    assert [further(provider="openai-deep-research"), further()] == [403, 202]
    ada.submit(f"/missions/{mission.pk}/consent/revoke/")
    assert further() == 403


def test_a_notes_only_mission_never_turns_to_the_web_by_itself(ada, sim, work):
    sim.fail(Fault.CREATE_500)
    mission = ada.start_mission(
        OBJECTIVE, repeat="hours", every_hours=1, **ada.sharing("notes_only")
    )
    work.wait(minutes=61)
    ada.submit(f"/missions/{mission.pk}/consent/revoke/")
    work.wait(hours=2)

    assert ada.api("POST", f"/missions/{mission.pk}/run").status_code == 403
    assert (list(Job.objects.values_list("kind", "state")), Run.objects.get().status) == (
        [("notes", "lost")],
        "failed",
    )

    ada.submit(f"/missions/{mission.pk}/consent/allow-web/")
    assert ada.api("POST", f"/missions/{mission.pk}/run").status_code == 202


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


def test_an_operator_can_limit_private_context_to_a_group(ada):
    pilots = Group.objects.create(name="Pilots")
    Site.get()
    Site.objects.update(private_group=pilots)
    assert "not open to your account" in ada.mission_form(OBJECTIVE, **ada.sharing()).text
    assert Mission.objects.count() == 0

    ada.user.groups.add(pilots)

    assert ada.start_mission(OBJECTIVE, **ada.sharing())


def test_a_cancel_while_the_request_is_prepared_sends_nothing_and_is_free(
    ada, sim, work, route, monkeypatch
):
    make_grant = grants.make_grant

    def cancelled_meanwhile(*arguments, **options):
        ada.api("POST", f"/research/async/{private_job().pk}/cancel")
        return make_grant(*arguments, **options)

    monkeypatch.setattr(grants, "make_grant", cancelled_meanwhile)
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    work.until_idle()

    assert (sim.creates, ada.credits(), Grant.objects.count()) == ([], (5000, 0, 0), 0)
    assert "ok" not in [item["outcome"] for item in ada.api("GET", "/me/audit").json()["items"]]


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


def test_a_question_without_a_telling_word_is_given_the_newest_notes(ada, sim, work):
    ada.start_mission("What should I do now?", **ada.sharing("notes_only"))
    work.until_idle()

    assert (SECRET in sim.runs[0].text, "NEVERSHARED" in sim.runs[0].text) == (True, False)


def test_plan_review_is_refused_rather_than_skipped_for_notes_only(ada):
    schedule = {"repeat": "daily", "at": "06:00"}
    mission = ada.start_mission(OBJECTIVE, **schedule, **ada.sharing("notes_only"))

    page = ada.mission_form(OBJECTIVE, f"/missions/{mission.pk}/edit/", plan_first="on", **schedule)

    assert ("Plan review works only" in page.text, Mission.objects.get().plan_first) == (
        True,
        False,
    )
