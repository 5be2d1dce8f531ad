"""With the database locked or out of reach, every door says so, and what became of the request."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from django.db import connection
from django.test import Client

from accounts import middleware
from assistants import research_tools
from config.logs import DiscreetFormatter
from mcp_tokens import endpoint
from plumbing import outages
from research.models import Job
from tests.forms import OpenForm
from tests.mcp_clients import call, rpc
from tests.outages import locked, unreachable
from vault.models import Record

NOTHING = "Nothing was saved, started or charged."
either = pytest.mark.parametrize(
    ("outage", "cause"),
    [(locked, outages.LOCKED), (unreachable, outages.UNREACHABLE)],
    ids=["locked", "unreachable"],
)


@pytest.fixture
def olga(operator):
    operator.browser.raise_request_exception = False
    return operator


@pytest.fixture
def new_threads(monkeypatch):
    """Those of MCP keep their connections to SQLite, with the settings that these began with."""
    return lambda: monkeypatch.setattr(endpoint, "_threads", ThreadPoolExecutor(1))


@either
def test_a_form_names_the_cause_and_can_be_sent_again(olga, outage, cause, caplog):
    form = OpenForm(olga, "/notes/new/", "body")
    typed = {"title": "Roof", "body": "Insulate it.", "collection": "Notes"}

    with outage():
        response = form.send(**typed)

    assert (response.status_code, response["Retry-After"]) == (503, "10")
    assert f"{cause} {NOTHING}" in response.text.replace("&#x27;", "'")
    assert not Record.objects.exists()
    (record,) = [each for each in caplog.records if each.levelno == logging.ERROR]
    assert DiscreetFormatter().format(record).endswith(cause)
    assert (form.send(**typed).status_code, Record.objects.count()) == (200, 1)


def test_a_request_that_got_part_of_the_way_does_not_claim_that_nothing_happened(olga, monkeypatch):
    form = OpenForm(olga, "/notes/new/", "body")
    with ExitStack() as later:

        def go_away(*arguments):
            later.enter_context(unreachable())
            Record.objects.count()

        monkeypatch.setattr(middleware, "add_never_cache_headers", go_away)
        response = form.send(title="Roof", body="Insulate it.", collection="Notes")

    assert (response.status_code, Record.objects.count()) == (503, 1)
    assert "may have been carried out" in response.text
    assert NOTHING not in response.text


@either
def test_the_admin_htmx_and_rest_name_it(olga, outage, cause):
    invitation = {"note": "Ben", "credits": 0, "monthly_allowance": 0}
    with outage():
        admin = olga.browser.post("/admin/operations/invitation/add/", invitation)
        htmx = olga.browser.post("/accounts/tokens/", {"name": "A"}, headers={"HX-Request": "true"})
        rest = Client(raise_request_exception=False).post(
            "/api/v1/research/async",
            {"query": "Heat pumps"},
            content_type="application/json",
            headers={"Authorization": f"Bearer {olga.token}"},
        )

    assert {each.status_code for each in (admin, htmx, rest)} == {503}
    assert NOTHING in admin.text
    assert htmx.text.startswith(cause)
    assert rest.json()["error"] == {
        "code": "database_unavailable",
        "message": f"{cause} {NOTHING} Try again in a moment.",
    }
    assert not Job.objects.exists()


def test_pages_open_under_a_lock_and_explain_a_database_that_is_gone(olga):
    with locked():
        assert olga.browser.get("/notes/").status_code == 200
    with unreachable():
        for path in ("/notes/", "/admin/", "/shared/abc/", "/nowhere/"):
            response = olga.browser.get(path)
            assert (response.status_code, outages.UNREACHABLE in response.text) == (503, True), path
            assert NOTHING not in response.text


def test_mcp_and_large_uploads_name_a_database_that_is_gone(olga, server, new_threads):
    cookies = {"sessionid": olga.browser.cookies["sessionid"].value}
    new_threads()
    with unreachable():
        answers = [rpc(f"{server}/mcp/{name}", olga.token) for name in ("research", "context")]
        answers.append(
            httpx.post(f"{server}/notes/", content=iter([b"x"]), cookies=cookies, trust_env=False)
        )

    for response in answers:
        assert (response.status_code, response.headers["Retry-After"]) == (503, "10")
        assert response.json()["error"]["message"].startswith(outages.UNREACHABLE)


def test_a_tool_names_a_lock_and_buys_nothing(olga, server, new_threads):
    url = f"{server}/mcp/research"
    assert rpc(url, olga.token).status_code == 200  # which notes that the token was used
    new_threads()
    with locked():
        said = call(url, olga.token, "deep_research", query="Heat pumps")

    assert outages.LOCKED in said
    assert not Job.objects.exists()


def test_no_note_leaves_while_its_receipt_cannot_be_written(olga, server, new_threads):
    olga.note("Our heat pump", "It cost 9,000 euros.")
    mission = olga.start_mission(repeat="daily", at="06:00", **olga.sharing())
    token = olga.api("POST", "/me/ai-mission-mcp-token", {"missionId": str(mission.pk)}).json()
    new_threads()
    with locked():
        said = call(f"{server}/mcp/context", token["token"], "search_notes", query="heat pump")

    assert said == f"{outages.LOCKED} Nothing could be read. Try again later."


def test_the_list_of_tools_names_it(olga, server, monkeypatch):
    def descriptions():
        with unreachable():
            Job.objects.count()

    monkeypatch.setattr(research_tools, "descriptions", descriptions)

    assert (
        outages.UNREACHABLE in rpc(f"{server}/mcp/research", olga.token).json()["error"]["message"]
    )


def test_another_failure_is_not_blamed_on_an_outage(db):
    with pytest.raises(Exception, match="nowhere") as failure, connection.cursor() as cursor:
        cursor.execute("SELECT * FROM nowhere")

    assert outages.cause(failure.value) == ""
