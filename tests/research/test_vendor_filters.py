"""A vendor is said to enforce exactly the filters that its request carries."""

import json
from dataclasses import replace
from datetime import date
from itertools import product

import pytest
from anthropic.types import WebSearchTool20250305Param
from openai.types.responses import web_search_tool_param
from perplexity.types.response_create_params import ToolWebSearchToolFilters

from research.providers import anthropic, gemini, openai, perplexity
from research.providers.contract import Refused, Request, Status, Task
from research.providers.description import Connection
from research.providers.filters import NO_FILTERS, Filter, Filters
from research.providers.http import Api
from tests.environment import NOWHERE

PINNED_SONAR = replace(perplexity.SONAR, id="pinned-sonar", model="perplexity/sonar")
PROVIDERS = [
    *(openai.DEEP_RESEARCH, openai.RESPONSES, anthropic.WEB_SEARCH, perplexity.SONAR, PINNED_SONAR),
    *(gemini.DEEP_RESEARCH, gemini.DEEP_RESEARCH_MAX, gemini.GROUNDING),
]
EVERYTHING = Filters(("ens.dk",), ("spam.test",), date(2026, 3, 9), scholarly=True)
ONLY_EXCLUDED = Filters(exclude_domains=("spam.test",))
every_provider = pytest.mark.parametrize("provider", PROVIDERS, ids=lambda each: each.id)


def request(provider, filters, task=Task.RESEARCH):
    return Request(task, provider.model, "Heat pump grants", filters=filters)


def body(provider, filters, task=Task.RESEARCH):
    return provider.connect(Connection(NOWHERE)).body(request(provider, filters, task))


def domains(word, number):
    return tuple(f"{word}{each}.test" for each in range(number))


@every_provider
def test_what_is_called_enforced_is_what_the_request_carries_in_full(provider):
    sizes = (0, 1, 20, 21, 100, 101)
    for used, left_out, since in product(sizes, sizes, (None, date(2019, 3, 9))):
        filters = Filters(domains("keep", used), domains("skip", left_out), since, scholarly=True)
        sent = json.dumps(body(provider, filters))
        carried = {
            Filter.INCLUDE_DOMAINS: (sent.count("keep"), used),
            Filter.EXCLUDE_DOMAINS: (sent.count("skip"), left_out),
            Filter.SINCE: (sent.count("2019"), 1),
        }

        assert all(found in (0, whole) for found, whole in carried.values())
        assert provider.enforced(filters) == tuple(name for name in carried if carried[name][0])


@every_provider
@pytest.mark.parametrize(
    "filters", [EVERYTHING, ONLY_EXCLUDED, Filters(domains("a", 101), domains("b", 101))]
)
def test_the_simulator_accepts_a_filtered_request(provider, filters, sim):
    connection = Connection(getattr(sim, f"{provider.vendor.id}_url"), "test-key")

    outcome = provider.connect(connection).create(request(provider, filters))

    assert outcome.status in (Status.WORKING, Status.FINISHED)


@every_provider
def test_a_path_is_only_a_request_and_never_shuts_out_its_whole_host(provider):
    only, never = Filters(("keep.test/ref",)), Filters(exclude_domains=("skip.test/ads",))

    assert provider.enforced(only) == provider.enforced(never) == ()
    assert "/ref" not in json.dumps(body(provider, only))
    assert "skip.test" not in json.dumps(body(provider, never))


@every_provider
def test_an_answer_without_search_carries_no_filter(provider):
    assert body(provider, EVERYTHING, Task.ANSWER) == body(provider, NO_FILTERS, Task.ANSWER)


def test_without_filters_the_search_tools_are_bare():
    assert body(openai.RESPONSES, NO_FILTERS)["tools"] == [{"type": "web_search"}]
    assert body(anthropic.WEB_SEARCH, NO_FILTERS)["tools"] == [anthropic.SEARCH]
    assert body(PINNED_SONAR, NO_FILTERS)["tools"] == [{"type": "web_search"}]
    assert body(perplexity.SONAR, NO_FILTERS) == {"effort": "fast", "input": "Heat pump grants"}


def test_openai_gets_the_sites_to_use():
    (tool,) = body(openai.DEEP_RESEARCH, EVERYTHING)["tools"]

    assert tool["filters"] == {"allowed_domains": ["ens.dk"]}
    assert set(tool["filters"]) <= set(web_search_tool_param.Filters.__annotations__)


def test_claude_gets_one_list_of_sites():
    (allowing,) = body(anthropic.WEB_SEARCH, EVERYTHING)["tools"]
    (blocking,) = body(anthropic.WEB_SEARCH, ONLY_EXCLUDED)["tools"]

    assert allowing == anthropic.SEARCH | {"allowed_domains": ["ens.dk"]}
    assert blocking == anthropic.SEARCH | {"blocked_domains": ["spam.test"]}
    assert set(allowing | blocking) <= set(WebSearchTool20250305Param.__annotations__)


def test_perplexity_gets_one_list_of_sites_and_the_date():
    (allowing,) = body(perplexity.SONAR, EVERYTHING)["tools"]
    (blocking,) = body(perplexity.SONAR, ONLY_EXCLUDED)["tools"]

    assert allowing["filters"] == {
        "search_domain_filter": ["ens.dk"],
        "search_after_date_filter": "03/09/2026",
    }
    assert blocking["filters"] == {"search_domain_filter": ["-spam.test"]}
    assert set(allowing["filters"]) <= set(ToolWebSearchToolFilters.__annotations__)


@pytest.mark.parametrize(
    ("provider", "fields"),
    [
        (openai.RESPONSES, {"filters": {"allowed_domains": domains("a", 101)}}),
        (anthropic.WEB_SEARCH, {"allowed_domains": ["a.test"], "blocked_domains": ["b.test"]}),
        (PINNED_SONAR, {"filters": {"search_domain_filter": domains("a", 21)}}),
        (PINNED_SONAR, {"filters": {"search_domain_filter": ["a.test", "-b.test"]}}),
        (PINNED_SONAR, {"filters": {"search_after_date_filter": "2026-03-09"}}),
    ],
)
def test_the_simulator_refuses_filters_beyond_a_vendors_limits(provider, fields, sim):
    headers = {"Authorization": "Bearer test-key", "anthropic-version": anthropic.VERSION}
    api = Api(Connection(getattr(sim, f"{provider.vendor.id}_url")), headers)
    path = "/messages" if provider is anthropic.WEB_SEARCH else "/responses"
    sent = body(provider, NO_FILTERS)
    assert api.buy(path, sent)["id"]

    with pytest.raises(Refused):
        api.buy(path, sent | {"tools": [sent["tools"][0] | fields]})
