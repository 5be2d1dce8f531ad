"""Promise 6: what consent allows, and what ends with it."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import Group

from accounts.models import Site
from mcp_tokens.models import Token
from missions.models import Mission, Run
from research.models import Job
from simulator import Fault
from tests.missions.markers import OBJECTIVE, SECRET, private_job, received
from vault import grants
from vault.models import Consent, Grant

pytestmark = pytest.mark.usefixtures("planted_notes")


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


def test_plan_review_is_refused_rather_than_skipped_for_notes_only(ada):
    schedule = {"repeat": "daily", "at": "06:00"}
    mission = ada.start_mission(OBJECTIVE, **schedule, **ada.sharing("notes_only"))

    page = ada.mission_form(OBJECTIVE, f"/missions/{mission.pk}/edit/", plan_first="on", **schedule)

    assert ("Plan review works only" in page.text, Mission.objects.get().plan_first) == (
        True,
        False,
    )
