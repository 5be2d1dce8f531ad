"""From no token to a cited answer, and every way in which a connection ends."""

import asyncio
import json
import re
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from accounts.models import ApiToken
from assistants import connections
from assistants.models import Client as Registered
from mcp_tokens.endpoint import with_database
from operations import people
from research.models import Job
from simulator import Fault
from tests.assistants.protocol import BACK, Assistant
from tests.forms import OpenForm
from tests.mcp_clients import call
from tests.support import database_dump


@pytest.fixture
def assistant(ada, server, settings):
    settings.PUBLIC_URL = server
    return Assistant(server, lambda page, fields: ada.browser.post(page, fields)["Location"])


class Memory:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


@pytest.mark.parametrize("method", ["none", "client_secret_post", "client_secret_basic"])
def test_the_official_client_goes_from_no_token_to_a_cited_answer(ada, work, assistant, method):
    memory, seen = Memory(), {}

    def in_the_browser(url):
        page = assistant.http.get(url).headers["Location"]
        seen["page"] = ada.browser.get(page).text
        back = ada.browser.post(page, {"daily_limit": 300})["Location"]
        seen["answer"] = dict(parse_qsl(urlsplit(back).query))

    async def callback():
        return AuthorizationCodeResult(**seen["answer"])

    async def session():
        metadata = OAuthClientMetadata(
            client_name="Helper", redirect_uris=[BACK], token_endpoint_auth_method=method
        )
        auth = OAuthClientProvider(
            assistant.url,
            metadata,
            memory,
            lambda url: with_database(in_the_browser, url),
            callback,
        )
        async with (
            httpx2.AsyncClient(auth=auth, trust_env=False) as http,
            Client(streamable_http_client(assistant.url, http_client=http)) as client,
        ):
            started = await client.call_tool("deep_research", {"query": "Danish grants"})
            await with_database(work.until_idle)
            id = started.structured_content["interaction_id"]
            return await client.call_tool("read_report", {"interaction_id": id})

    report = json.loads(asyncio.run(session()).content[0].text)

    assert ("[cite: 1" in report["report"], report["sources"][0]["number"]) == (True, 1)
    assert "Let “Helper” in?" in seen["page"]
    secrets = memory.tokens.access_token, memory.tokens.refresh_token, memory.client.client_secret
    assert not any(
        each in database_dump() for each in (*filter(None, secrets), seen["answer"]["code"])
    )


def test_a_code_needs_its_verifier_and_its_client_and_works_once(assistant):
    code = assistant.answer()["code"]
    other = assistant.register().json()["client_id"]

    assert assistant.redeem(code, "w" * 50)["error"] == "invalid_grant"
    assert assistant.redeem(code, client_id=other)["error"] == "invalid_grant"
    assert assistant.opens(issued := assistant.redeem(code))
    assert (assistant.redeem(code)["error"], assistant.opens(issued)) == ("invalid_grant", False)


def test_allowing_again_after_back_makes_no_second_connection(ada, assistant):
    page = assistant.authorize().headers["Location"]

    def allow():
        return ada.browser.post(page, OpenForm(ada, page, "daily_limit").fields)

    first, second = (re.search(r"code=([\w-]+)", allow()["Location"])[1] for _ in range(2))

    assert assistant.redeem(first)["error"] == "invalid_grant"
    issued = assistant.redeem(second)
    assert "You have let this assistant in already" in allow().text
    assert (connections.standing().count(), assistant.opens(issued)) == (1, True)


def test_codes_and_tokens_expire_and_a_refresh_replaces_both(work, assistant):
    code, first = assistant.answer()["code"], assistant.connect()
    work.wait(minutes=61)

    assert (assistant.redeem(code)["error"], assistant.opens(first)) == ("invalid_grant", False)
    assert assistant.opens(second := assistant.refresh(first))
    assert assistant.refresh(first)["error"] == "invalid_grant"
    work.wait(days=91)
    assert assistant.refresh(second)["error"] == "invalid_grant"


@pytest.mark.parametrize("who", ["the person", "the client", "an operator"])
def test_revoking_ends_both_tokens(ada, assistant, who):
    issued = assistant.connect()
    assert "&lt;b&gt;Helper" in ada.read("/accounts/tokens/")

    {
        "the person": lambda: ada.submit(
            f"/accounts/tokens/{ApiToken.objects.exclude(expires_at=None).get().pk}/revoke/"
        ),
        "the client": lambda: assistant.revoke(issued),
        "an operator": lambda: people.deactivate(ada.user),
    }[who]()

    assert (assistant.opens(issued), assistant.refresh(issued)["error"]) == (False, "invalid_grant")


def test_the_daily_limit_counts_what_may_be_billed_and_cannot_be_got_around(
    ada, sim, work, assistant
):
    token = assistant.connect(daily_limit=650)["access_token"]

    def research(query):
        result = call(assistant.url, token, "deep_research", query=query)
        work.until_idle()
        return result

    for query, fault in (("refunded", Fault.RUN_FAILS), ("lost", Fault.CREATE_500)):
        sim.fail(fault)
        research(query)
    bought = research("bought")

    assert "daily limit of 650 leaves 50" in research("one more")
    assert research("bought")["interaction_id"] == bought["interaction_id"]
    assert (Job.objects.count(), ada.credits()[1]) == (3, 0)
    assert ada.api("POST", "/research/async", {"query": "q"}, token=token).status_code == 401


def test_the_private_scope_is_the_persons_choice_alone(assistant):
    assistant.connect()
    assistant.connect(reads_private="on")

    given = ApiToken.objects.exclude(expires_at=None).order_by("created_at")
    assert [each.reads_private for each in given] == [False, True]


def test_a_refusal_and_a_forged_or_misdirected_request_give_no_code(ada, assistant):
    refused = assistant.answer(deny="")
    page = assistant.authorize().headers["Location"]

    assert (refused["error"], refused["state"], "code" in refused) == (
        "access_denied",
        "s&1",
        False,
    )
    assert ada.browser.post(f"{page}x", {"daily_limit": 1}).status_code == 422
    assert assistant.authorize(redirect_uri="https://elsewhere.example/").status_code == 400
    assert (
        "error=" in assistant.authorize(resource="https://elsewhere.example/").headers["Location"]
    )
    assert (
        "/accounts/connect/"
        in assistant.authorize(redirect_uri=BACK.replace(":9/", ":10/")).headers["Location"]
    )
    assert not connections.standing().exists()


def test_a_browser_is_told_what_to_do_about_an_assistant_that_is_not_known(assistant, server):
    asked = {"client_id": "<gone>", "response_type": "code", "code_challenge": "x" * 43}
    headers = {"Accept": "text/html", "Accept-Language": "de"}

    page = httpx2.get(f"{server}/authorize", params=asked, headers=headers, trust_env=False)
    plain = httpx2.get(f"{server}/authorize", params=asked, trust_env=False)

    assert (page.status_code, plain.json()["error"]) == (400, "invalid_request")
    assert "Entfernen Sie die Instanz" in page.text
    assert ("&lt;gone&gt;" in page.text, "<gone>" in page.text) == (True, False)


def test_every_answer_names_the_issuer_as_discovery_promises(assistant):
    about = assistant.http.get("/.well-known/oauth-authorization-server").json()
    error = assistant.authorize(response_type="token").headers["Location"]
    answers = [
        assistant.answer(),
        assistant.answer(deny=""),
        dict(parse_qsl(urlsplit(error).query)),
    ]

    assert about["authorization_response_iss_parameter_supported"] is True
    assert [each["iss"] for each in answers] == [about["issuer"]] * 3


def test_only_the_way_to_the_consent_page_keeps_a_pop_ups_opener(ada, assistant, client):
    to_sign_in = client.get(assistant.authorize().headers["Location"])
    on_the_way = [to_sign_in, client.get(to_sign_in["Location"])]
    others = [client.get("/accounts/login/"), ada.browser.get("/?next=/accounts/connect/")]

    assert {each["Cross-Origin-Opener-Policy"] for each in on_the_way} == {"unsafe-none"}
    assert {each["Cross-Origin-Opener-Policy"] for each in others} == {"same-origin"}


def test_registration_is_bounded_and_refuses_unsafe_addresses(assistant, monkeypatch, settings):
    assistant.connect()
    monkeypatch.setattr(connections, "MAX_UNUSED_CLIENTS", 2)
    for address in ("javascript:alert(1)", "http://plain.example/", "https://a.example/#x"):
        assert assistant.register(redirect_uris=[address]).status_code == 400
    for _ in range(4):
        assert assistant.register(redirect_uris=["editor://callback"]).status_code == 201

    assert (Registered.objects.count(), Registered.objects.filter(pk=assistant.id).exists()) == (
        3,
        True,
    )
    settings.PUBLIC_URL = "http://intranet.example"
    assert assistant.register().status_code == 404
