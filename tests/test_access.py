"""Promise 12, on every route and tool. A new route is walked too, or fails for lack of an id."""

import re
import uuid

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from assistants import server as research_server
from config import api, asgi
from mcp_tokens import tools as context_tools
from tests.mcp_clients import call, rpc
from tests.support import database_dump
from tests.world import SECRET, furnish

PUBLIC = {
    "accounts/login/",
    "accounts/logout/",
    "accounts/reset/",
    "accounts/reset/sent/",
    "accounts/reset/done/",
    "accounts/reset/<uidb64>/<token>/",
    "setup/<slug:secret>/",
    "invite/<slug:secret>/",
    "privacy/",
    "healthz",
    "metrics",
    "admin/login/",
    *(
        f"shared/<slug:secret>/{rest}"
        for rest in (
            "",
            "sentences/<int:number>/",
            "citations/<int:place>/<int:number>/",
            "cells/<slug:row>/<slug:column>/",
            "charts/<int:number>",
        )
    ),
}
# Which of the owner's ids fills each parameter.
IDS = {
    "job_id": "job",
    "mission_id": "mission",
    "run_id": "run",
    "annotation_id": "annotation",
    "copy_id": "copy",
    "row": "row",
    "column": "column",
    "record_id": "record",
    "collection_id": "collection",
    "import_id": "import_",
    "version_id": "version",
    "channel_id": "channel",
    "link_id": "link",
    "comparison_id": "comparison",
    "accounts/tokens/token_id": "api_token",
    "mission-tokens/token_id": "mission_token",
}
# Only the engine saves copies, and only the vendor's report has a chart.
JOB_BY_ROUTE = {"research/<uuid:job_id>/sources/<int:number>/": "engine_job"}
OTHERS = {
    "number": 1,
    "place": 0,
    "choices": "f" * 200,  # with everything ticked
    "index": 0,
    "format": "md",
    "secret": "x",
    "uidb64": "x",
    "token": "x",
}
API_IDS = {
    "/research/async/": "job",
    "/checks/": "engine_job",
    "/missions/": "mission",
    "/me/ai-mission-mcp-token/": "mission_token",
}
API_BODIES = {
    "confirm_pages": lambda id: {"ids": ["page"]},
    "start_research": lambda id: {"query": "q", "previousTaskId": id("job")},
    "start_research_for": lambda id: {"query": "q", "previousTaskId": id("job")},
    "issue_mission_token": lambda id: {"missionId": id("mission")},
    "start_check": lambda id: {"taskId": id("job")},
    "steer_job": lambda id: {"finish": True},
    "revise_report": lambda id: {"section": 0, "instruction": "More"},
    "make_link": lambda id: {},
    "preview_link": lambda id: {},
    "change_mission": lambda id: {"title": "Taken"},
    "research_now": lambda id: {"query": ""},
    "create_mission": lambda id: {},
    "verify_mission_token": lambda id: {"token": "x"},
}
RESEARCH_TOOLS = {
    "deep_research": lambda id: {"query": "q", "previous_interaction_id": id},
    "deep_research_result": lambda id: {"interaction_id": id},
    "google_search": lambda id: {"query": ""},
    "steer_research": lambda id: {"interaction_id": id, "finish": True},
    "revise_report": lambda id: {"interaction_id": id, "section": "0", "instruction": "More"},
    "read_report": lambda id: {"interaction_id": id},
    "search_reports": lambda id: {"query": "heat pump"},
    "search": lambda id: {"query": "heat pump"},
    "fetch": lambda id: {"id": id},
    "list_missions": lambda id: {},
    "whats_new": lambda id: {"since": "2020-01-01"},
    "check_text": lambda id: {"text": ""},
}
CONTEXT_TOOLS = {
    "search_notes": {"query": "heat pump"},
    "search_journal": {},
    "search_kontext": {"scope": "all"},
}


@pytest.fixture
def world(ada, work, feed):
    return furnish(ada, work)


def routes(patterns=None, prefix=""):
    for each in patterns or get_resolver().url_patterns:
        if isinstance(each, URLResolver):
            yield from (
                routes(each.url_patterns, prefix + str(each.pattern)) if each.url_patterns else ()
            )
        else:
            yield prefix + str(each.pattern)


def pages():
    return [route for route in routes() if not route.startswith(("admin/", "api/"))]


def address(route, id):
    def fill(match):
        name = match[1]
        if name == "job_id" and route in JOB_BY_ROUTE:
            return id(JOB_BY_ROUTE[route])
        if name == "mission_id" and ("table" in route or "/pages/" in route):
            return id("watch")
        return (
            str(OTHERS[name])
            if name in OTHERS
            else id(IDS.get(name) or IDS[route[: match.start()] + name])
        )

    return "/" + re.sub(r"<(?:\w+:)?(\w+)>", fill, route)


def missing(name):
    return str(uuid.UUID(int=7))


def shape(response):
    return response.status_code, re.sub(r"[0-9a-f-]{36}|\w{64}", "", response.text)


def owned_state():
    """What another person's requests must leave alone."""
    return sorted(
        line for line in database_dump().splitlines() if not re.match(r"\d{4}-\d\d-\d\d ", line)
    )


def test_a_stranger_is_sent_to_sign_in_from_every_page_but_the_public_ones(world):
    assert {route for route in PUBLIC if not route.startswith("admin/")} <= set(pages())
    for route in pages():
        for method in (Client().get, Client().post):
            response = method(address(route, lambda name: str(getattr(world, name))))
            assert SECRET not in response.text
            if route not in PUBLIC:
                assert response.get("Location", "").startswith("/accounts/login/"), route


def test_on_every_page_someone_elses_id_answers_exactly_like_a_missing_one(ada, ben, world):
    def hers(name):
        return str(getattr(world, name))

    with_ids = [route for route in pages() if "<uuid:" in route]
    before = owned_state()
    for route in with_ids:
        statuses = set()
        for method in (ben.browser.get, ben.browser.post):
            theirs = method(address(route, hers))
            assert shape(theirs) == shape(method(address(route, missing))), route
            statuses.add(theirs.status_code)
        assert statuses in ({404}, {404, 405}), route
    assert owned_state() == before

    for route in with_ids:
        assert ada.browser.get(address(route, hers)).status_code in (200, 302, 405), route
    for route in set(pages()) - set(with_ids):
        assert (
            SECRET.encode() not in ben.browser.get(address(route, hers), {"q": "heat"}).content
        ), route
    assert ben.browser.get("/notes/", {"collection": world.collection}).status_code == 404
    assert (
        "valid choice" in ben.mission_form(share_context="on", collections=[world.collection]).text
    )


def test_admin_is_closed_to_strangers_and_to_people(ada, world):
    for route in routes():
        if route.startswith("admin/") and route not in PUBLIC | {"admin/logout/"}:
            path = "/" + re.sub(r"\(\?P.*|<[\w:]+>|\^", "1", route)
            for client in (Client(), ada.browser):
                assert "/login/" in client.post(path)["Location"], route
                assert "/login/" in client.get(path)["Location"], route


def test_every_api_operation_refuses_strangers_and_hides_other_peoples_ids(
    ada, ben, world, settings
):
    settings.SERVICE_KEY = "key"

    def send(person, path, method, operation, id, **more):
        if "{" in path:
            kind = next(kind for prefix, kind in API_IDS.items() if prefix in path)
            path = path.replace("links/{id}", f"links/{id('link')}")
            path = re.sub(r"\{\w+\}", id(kind), path)
        name = operation["operationId"].split("_api_")[1]
        body = API_BODIES[name](id) if "requestBody" in operation else None
        headers = {"X_Service_Key": "key", "X_User_Id": person.user.username} | more
        return person.api(
            method.upper(),
            f"{path.removeprefix('/api/v1')}?missionId={id('mission')}&q=heat",
            body,
            **headers,
        )

    def hers(name):
        return str(getattr(world, name))

    for path, methods in api.api.get_openapi_schema()["paths"].items():
        for method, operation in methods.items():
            request = (path, method, operation)
            assert (
                send(ada, *request, hers, token="wrong", X_Service_Key="wrong").status_code == 401
            ), path
            theirs = send(ben, *request, hers)
            assert (shape(theirs), SECRET in theirs.text) == (
                shape(send(ben, *request, missing)),
                False,
            ), path
            if "{" in path:
                assert theirs.status_code == 404, path
            if "{" in path and method == "get":
                assert send(ada, *request, hers).status_code == 200, path


def test_every_tool_refuses_strangers_and_hides_other_peoples_data(ada, ben, world, server):
    assert (set(RESEARCH_TOOLS), set(CONTEXT_TOOLS)) == (
        set(research_server.TOOLS),
        set(context_tools.DEFINITIONS),
    )
    context, research = (server + path for path in asgi.MCP_SERVERS)
    for url, names in ((research, RESEARCH_TOOLS), (context, CONTEXT_TOOLS)):
        assert {rpc(url, "wrong", "tools/call", name=name).status_code for name in names} == {401}

    for name, arguments in RESEARCH_TOOLS.items():
        theirs = call(research, ben.token, name, **arguments(str(world.job)))
        assert theirs == call(research, ben.token, name, **arguments(missing("")))
        assert SECRET not in str(theirs), name
    for name in ("search_reports", "search", "list_missions", "whats_new"):
        assert SECRET in str(call(research, ada.token, name, **RESEARCH_TOOLS[name](""))), name
    assert (
        SECRET
        in call(research, ada.token, "deep_research_result", interaction_id=str(world.job))[
            "report"
        ]
    )

    mission = ben.start_mission(repeat="daily", at="06:00", **ben.sharing())
    bens = ben.api("POST", "/me/ai-mission-mcp-token", {"missionId": str(mission.pk)}).json()[
        "token"
    ]
    for name, arguments in CONTEXT_TOOLS.items():
        assert call(context, bens, name, **arguments)["results"] == []
    assert call(context, world.mission_secret, "search_notes", query="heat pump")["results"]
