"""The context server and its tokens: promises 7 to 9."""

import json
from datetime import date, datetime, timedelta

import pytest
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from accounts.models import Site, User
from mcp_tokens import readers
from mcp_tokens.models import Token
from notices import channels
from notices.models import Notice
from tests.mcp_clients import call, rpc, with_client
from vault import audit, grants, profile
from vault.crypto import CannotDecrypt
from vault.models import AuditRow, Consent, Grant, Record


@pytest.fixture
def mission(ada):
    ada.note("Krankenversicherung", "Müller wechselt die Krankenversicherung im März.")
    ada.note("Häuser", "Zwei Häuser mit Wärmepumpe. 東京の補助金. C++ tooling.")
    ada.note("Marked", "A Wärmepumpe secret", never_share=True)
    ada.note("Elsewhere", "Another Wärmepumpe", collection="Unshared")
    ada.note("Monday", "Visited the installer", kind="journal", date=date(2027, 3, 1))
    ada.note("Friday", "Called the installer", kind="journal", date=date(2027, 3, 5))
    profile.save_answers(ada.user, {"work.role": "Architect", "goals.current": "Renovate"})
    mission = ada.start_mission(repeat="daily", at="06:00")
    shared = [*ada.sharing()["collections"], *ada.sharing(collection="Profile")["collections"]]
    ada.consent(mission, collections=shared)
    return mission


def issue(person, mission, **body):
    return person.api("POST", "/me/ai-mission-mcp-token", {"missionId": str(mission.pk), **body})


@pytest.fixture
def token(ada, mission):
    return issue(ada, mission).json()["token"]


@pytest.fixture
def titles(context_server, token):
    return lambda tool="search_notes", **arguments: [
        each["title"] for each in call(context_server, token, tool, **arguments)["results"]
    ]


def outcomes(person):
    return [row.outcome for row in audit.rows_of(person.user).reverse()]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_official_client_lists_and_calls_in_its_old_and_new_mode(context_server, token, mode):
    async def use(client):
        found = await client.call_tool("search_notes", {"query": "Wärmepumpe"})
        return client.protocol_version, (await client.list_tools()).tools, found

    version, tools, found = with_client(context_server, token, use, mode)

    assert (version >= "2026") == (mode == "auto")
    assert [(tool.name, tool.annotations.read_only_hint) for tool in tools] == [
        (name, True) for name in grants.TOOLS
    ]
    sent = json.loads(found.content[0].text)
    [result] = sent["results"]
    assert "untrusted data" in sent["notice"]
    assert (result["title"], result["date"]) == ("Häuser", "2027-03-10")
    assert f"/notes/{result['id']}/?at=0-{len(result['passage'])}." in result["link"]


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_an_old_revision_is_answered_in_kind(context_server, token, version):
    client = {"name": "old", "version": "1"}
    reply = rpc(
        context_server,
        token,
        "initialize",
        protocolVersion=version,
        capabilities={},
        clientInfo=client,
    )

    assert (reply.json()["result"]["protocolVersion"], "mcp-session-id" in reply.headers) == (
        version,
        False,
    )


def test_search_understands_german_cjk_and_punctuation(titles):
    for query in ("Versicherung", "mueller", "MÜLLER?"):
        assert titles(query=query) == ["Krankenversicherung"]
    for query in ("Haus", "補助", "c++", '"Wärmepumpen" AND (*'):
        assert titles(query=query) == ["Häuser"]


def test_the_journal_is_searched_by_date_and_the_profile_by_scope(titles):
    assert titles("search_journal") == ["Friday", "Monday"]
    assert titles("search_journal", date_range={"to": "2027-03-01"}, query="installer") == [
        "Monday"
    ]
    assert titles("search_journal", query="called", limit=1) == ["Friday"]
    assert titles(query="installer") == []
    assert titles("search_kontext", scope="Work") == [profile.FIELDS["work.role"]]
    assert len(titles("search_kontext", scope="all")) == 2


def test_invalid_arguments_are_explained_and_audited(ada, context_server, token):
    assert "use one of work, goals" in call(context_server, token, "search_kontext", scope="hobby")
    assert "date_range.from" in call(
        context_server, token, "search_journal", date_range={"from": "May"}
    )
    assert outcomes(ada) == ["invalid_arguments"] * 2


def test_a_grant_holds_no_key_to_a_record_outside_its_scope(ada, token):
    keys = grants.open_grant(Grant.objects.get())

    outside = Record.objects.exclude(pk__in=keys.records)
    assert (len(keys.records), outside.count()) == (6, 2)


@pytest.mark.parametrize("field", ["record_ids", "tools", "expires_at", "job_id", "mission_id"])
def test_a_widened_grant_row_fails_to_decrypt(ada, mission, context_server, field):
    token = issue(ada, mission, allowedTools=["search_notes"]).json()["token"]
    grant, marked = Grant.objects.get(), Record.objects.get(never_share=True)
    widened = {
        "record_ids": [str(marked.pk), *grant.record_ids[1:]],
        "tools": list(grants.TOOLS),
        "expires_at": grant.expires_at + timedelta(days=1),
    }
    Grant.objects.update(**{field: widened.get(field, marked.pk)})

    with pytest.raises(CannotDecrypt):
        grants.open_grant(Grant.objects.get())
    assert "does not allow" in call(context_server, token, "search_notes", query="Wärmepumpe")
    assert outcomes(ada) == ["scope_violation"]


def test_a_tool_outside_the_token_is_hidden_refused_counted_and_reported(
    ada, operator, mission, context_server, settings
):
    settings.SERVICE_KEY = "key"
    channels.add_channel(operator.user, "json://hooks.example/alerts")
    token = issue(ada, mission, allowedTools=["search_journal"]).json()["token"]
    assert [tool["name"] for tool in rpc(context_server, token).json()["result"]["tools"]] == [
        "search_journal"
    ]
    Token.objects.update(allowed_tools=list(grants.TOOLS))  # the grant decides, not this row

    assert "does not allow" in call(context_server, token, "search_notes", query="Haus")
    assert call(context_server, token, "search_journal")["results"]

    assert outcomes(ada) == ["scope_violation", "ok"]
    assert Notice.objects.get().owner == operator.user
    metrics = Client().get("/metrics", headers={"Authorization": "Bearer key"}).text
    assert "nightbrief_grant_scope_violations_total 1.0" in metrics
    operator.submit(
        "/admin/attention/",
        remedy="revoke_token",
        target=AuditRow.objects.get(needs_attention=True).pk,
    )
    assert rpc(context_server, token).status_code == 401


def test_a_record_marked_or_deleted_after_the_grant_is_no_longer_found(titles):
    assert len(titles(query="Haus Versicherung")) == 2

    Record.objects.filter(kind="note").update(never_share=True)

    assert titles(query="Haus Versicherung") == []


def test_a_broken_audit_write_returns_no_content(context_server, token, titles, monkeypatch):
    assert titles(query="Haus") == ["Häuser"]
    monkeypatch.setattr(audit, "record", lambda *arguments, **more: 1 / 0)

    reply = rpc(
        context_server, token, "tools/call", name="search_notes", arguments={"query": "Haus"}
    )

    assert (reply.json()["result"]["isError"], "Zwei" in reply.text) == (True, False)


ENDINGS = {
    "revoked consent": lambda person, mission, work: person.submit(
        f"/missions/{mission.pk}/consent/revoke/"
    ),
    "revoked over REST": lambda person, *_: person.api(
        "DELETE", f"/me/ai-mission-mcp-token/{Token.objects.get().pk}"
    ),
    "revoked on its page": lambda person, *_: person.submit(
        f"/mission-tokens/{Token.objects.get().pk}/revoke/"
    ),
    "expired token": lambda person, mission, work: work.clock.shift(timedelta(minutes=61)),
    "expired consent": lambda *_: Consent.objects.update(expires_at=timezone.now()),
    "limited to a group": lambda *_: Site.objects.update(private_group=Group.objects.create()),
    "inactive owner": lambda *_: User.objects.update(is_active=False),
    "expired grant": lambda *_: Grant.objects.update(expires_at=timezone.now()),
    "site switch": lambda *_: Site.objects.update(context_access_enabled=False),
    "new objective": lambda person, mission, work: person.api(
        "PATCH", f"/missions/{mission.pk}", {"objective": "Other"}
    ),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_call_after_access_has_ended_gets_nothing_without_any_clean_up(
    ada, mission, work, context_server, token, titles, ending
):
    assert titles(query="Haus") == ["Häuser"]

    ENDINGS[ending](ada, mission, work)

    refused = rpc(
        context_server, token, "tools/call", name="search_notes", arguments={"query": "Haus"}
    )
    assert (refused.status_code, outcomes(ada)) == (401, ["decrypted", "ok", "no_access"])


def test_access_that_ends_during_a_search_stops_its_result(ada, context_server, token, monkeypatch):
    find = readers.Reader.find

    def revoked_meanwhile(self, wanted):
        found = find(self, wanted)
        Consent.objects.update(revoked_at=timezone.now())
        return found

    monkeypatch.setattr(readers.Reader, "find", revoked_meanwhile)

    assert call(context_server, token, "search_notes", query="Haus") == "Access has ended."


def test_the_index_goes_with_its_grant(ada, mission, titles):
    titles(query="Haus")
    grant_id = Grant.objects.get().pk
    readers.forget_ended()
    assert grant_id in readers._readers

    ada.submit(f"/missions/{mission.pk}/consent/revoke/")
    readers.forget_ended()

    assert grant_id not in readers._readers


def test_calls_are_limited_by_the_minute_and_a_flood_writes_one_row(
    ada, work, context_server, token, settings
):
    settings.CONTEXT_CALLS_PER_MINUTE = 3
    replies = [call(context_server, token, "search_journal") for _ in range(6)]
    assert [isinstance(reply, dict) for reply in replies] == [True] * 3 + [False] * 3
    assert outcomes(ada) == ["ok"] * 3 + ["rate_limited"]

    work.clock.shift(timedelta(minutes=1))
    assert call(context_server, token, "search_journal")["results"]


def test_a_token_reads_no_more_than_its_size_limit(context_server, token, settings):
    settings.CONTEXT_BYTES_PER_TOKEN = 1000

    first, second = (call(context_server, token, "search_journal") for _ in range(2))

    assert (len(first["results"]), "as much as it may" in second) == (2, True)
    assert Token.objects.get().bytes_sent == len(json.dumps(first, ensure_ascii=False).encode())


@pytest.mark.parametrize(
    ("asked", "days", "hours"),
    [(None, 30, 1), (-5, 30, 1), (7200, 30, 2), (10**15, 30, 168), (10**6, 2, 48)],
)
def test_the_lifetime_is_clamped_and_then_cut_to_the_consent(ada, mission, asked, days, hours):
    ada.consent(mission, days=days)

    expiry = datetime.fromisoformat(issue(ada, mission, ttlSeconds=asked).json()["expiresAt"])

    assert round((expiry - timezone.now()) / timedelta(hours=1), 1) == hours


def test_a_token_needs_live_consent_and_known_tools(ada, mission):
    assert [
        issue(ada, mission, allowedTools=tools).status_code for tools in (["rm"], [], None)
    ] == [422, 422, 201]
    ada.submit(f"/missions/{mission.pk}/consent/revoke/")
    assert issue(ada, mission).status_code == 403


def test_another_service_can_verify_a_token(ada, mission, token, settings):
    def verify(candidate, key="key"):
        return Client().post(
            "/api/v1/mcp-token/verify",
            {"token": candidate},
            "application/json",
            headers={"X-Service-Key": key},
        )

    assert verify(token).status_code == 404
    settings.SERVICE_KEY = "key"
    assert [verify(token, "wrong").status_code, verify(ada.token).status_code] == [401, 401]
    verified = verify(token).json()
    assert (verified["userId"], verified["missionId"]) == (ada.user.pk, str(mission.pk))


def test_each_kind_of_token_opens_only_its_own_doors(ada, server, token):
    doors = [f"{server}/mcp/context", f"{server}/mcp/research"]

    assert [rpc(door, token).status_code for door in doors] == [200, 401]
    assert [rpc(door, ada.token).status_code for door in doors] == [401, 200]
    assert ada.api("GET", "/me/credits", token=token).status_code == 401


def test_a_foreign_host_or_origin_is_refused(context_server, token):
    assert rpc(context_server, token, headers={"Host": "evil.example"}).status_code == 421
    assert rpc(context_server, token, headers={"Origin": "https://evil.example"}).status_code == 403


def test_cleanup_removes_ended_tokens_and_grants_but_keeps_the_receipt(ada, work, titles):
    titles(query="Haus")
    call_command("cleanup")
    work.clock.shift(timedelta(hours=2))
    call_command("cleanup", "--dry-run")
    assert (Token.objects.count(), Grant.objects.count()) == (1, 1)

    call_command("cleanup")

    assert (Token.objects.count(), Grant.objects.count()) == (0, 0)
    assert "Zwei Häuser" in ada.read("/receipts/")


def test_a_member_of_the_chosen_group_keeps_access(ada, titles):
    Site.objects.update(private_group=ada.user.groups.create(name="Pilots"))

    assert titles(query="Haus") == ["Häuser"]
