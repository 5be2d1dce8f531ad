"""A client whose id is the address of its description."""

import asyncio
import socket
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from django.db import connection
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from assistants import connections, documents
from mcp_tokens.endpoint import with_database
from tests.assistants.protocol import BACK
from tests.assistants.test_oauth import Memory, assistant  # noqa: F401
from tests.notices.test_findings import hook  # noqa: F401


@pytest.fixture
def host(hook):  # noqa: F811
    hook.status, hook.url = 200, f"{hook.url}/{'long' * 20}/client.json"
    hook.document = {"client_id": hook.url, "client_name": "Claude", "redirect_uris": [BACK]}
    return hook


@pytest.fixture
def described(assistant, host):  # noqa: F811
    assistant.id = host.url
    return assistant


def test_the_official_client_connects_without_registering(ada, described, host):
    memory, seen = Memory(), {}

    def in_the_browser(url):
        page = described.http.get(url).headers["Location"]
        seen["page"] = ada.browser.get(page).text
        seen["back"] = ada.browser.post(page, {"daily_limit": 0})["Location"]

    async def callback():
        return AuthorizationCodeResult(**dict(parse_qsl(urlsplit(seen["back"]).query)))

    async def session():
        auth = OAuthClientProvider(
            described.url,
            OAuthClientMetadata(redirect_uris=[BACK]),
            memory,
            lambda url: with_database(in_the_browser, url),
            callback,
            client_metadata_url=host.url,
        )
        async with (
            httpx2.AsyncClient(auth=auth, trust_env=False) as http,
            Client(streamable_http_client(described.url, http_client=http)) as client,
        ):
            return await client.call_tool("search", {"query": "ferries"})

    assert asyncio.run(session()).structured_content == {"results": []}
    assert connections.standing().get().client_id == host.url
    assert "Let “Claude” in?" in seen["page"]
    assert "comes from <strong>127.0.0.1</strong>" in seen["page"]


def test_one_that_prefers_signed_assertions_connects_and_outlives_its_document(
    described, host, monkeypatch
):
    host.document |= {
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
    }
    download, in_transaction = documents._download, []
    monkeypatch.setattr(
        documents,
        "_download",
        lambda id: in_transaction.append(connection.in_atomic_block) or download(id),
    )
    issued = described.connect()
    host.status = 404

    issued = described.refresh(issued)
    assert described.opens(issued)
    described.revoke(issued)
    assert (described.opens(issued), in_transaction) == (False, [False])


@pytest.mark.parametrize(
    ("status", "changes", "cause"),
    [
        (200, {"client_id": "https://127.0.0.1/other.json"}, "describes another"),
        (200, {"redirect_uris": ["https://127.0.0.1/back"]}, "does not list"),
        (200, {"redirect_uris": "all"}, "not a client ID metadata document"),
        (200, {"token_endpoint_auth_method": "client_secret_post"}, "does not offer"),
        (200, {"logo_uri": "x" * documents.MAX_BYTES}, "larger than 16 kB"),
        (302, {}, "HTTP 302"),
        (None, {}, "in time"),
    ],
)
def test_an_unfit_document_sends_nobody_anywhere(
    ada, described, host, monkeypatch, status, changes, cause
):
    monkeypatch.setattr(documents, "SECONDS", 20 if status else 0.5)
    host.status, host.document = status, host.document | changes
    page = described.authorize().headers["Location"]

    for fields in ({"daily_limit": 1}, {"deny": ""}):
        answer = ada.browser.post(page, fields)
        assert (answer.status_code, cause in answer.text) == (422, True)
    assert not connections.standing().exists()


def test_a_stranger_has_nothing_fetched_and_is_sent_to_no_unconfirmed_address(
    described, host, client
):
    assert "/login/" in client.get(described.authorize().headers["Location"])["Location"]
    assert described.authorize(response_type="token").status_code == 400
    assert described.authorize(redirect_uri="javascript:alert(1)").status_code == 400
    site = host.url.partition("/in/")[0]
    for id in (site, f"{site}/a/../b", f"{host.url}#x", host.url.replace("https:", "http:")):
        assert described.authorize(client_id=id).status_code == 400, id
    assert host.got == []


def test_the_document_is_behind_the_address_guard(ada, described, host, settings, monkeypatch):
    settings.ALLOW_PRIVATE_URLS, look_up = False, socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda name, *a, **k: look_up("127.0.0.1", *a, **k))
    by_name = described.authorize(client_id=host.url.replace("127.0.0.1", "assistant.test"))

    assert described.authorize().status_code == 400
    assert "private or local network" in ada.browser.get(by_name.headers["Location"]).text
    assert host.got == []
