"""Perplexity's Agent API, whose replies have the outline of OpenAI's."""

import re
from dataclasses import replace

from language.translation import gettext_noop
from research.providers import openai, replies
from research.providers.contract import Json, Meter, Outcome, Request, Status, Task
from research.providers.description import Connection, Kind, Provider, Vendor
from research.providers.filters import Filter, Filters
from research.providers.http import Api
from research.providers.replies import mapping, objects, text
from research.reports import citations
from research.reports.citations import Citation

EFFORTS = {"fast", "low", "medium", "high", "xhigh"}
MAX_DOMAINS = 20
_MARKERS = re.compile(r"`+[^`]*`+|((?:\[(?:web:)?\d{1,4}\])+)(?!\()")


class Perplexity:
    def __init__(self, connection: Connection) -> None:
        self.api = Api(connection, {"Authorization": f"Bearer {connection.key}"})

    def create(self, request: Request) -> Outcome:
        outcome = self.parse(self.api.buy("/responses", self.body(request)))
        return replies.checked(outcome, background=False, stored=False)

    def body(self, request: Request) -> Json:
        if request.task == Task.ANSWER:
            return {"model": request.model, "input": request.text}
        filters = _search_filters(request.filters)
        tools = {"tools": [{"type": "web_search", **({"filters": filters} if filters else {})}]}
        if request.model in EFFORTS:  # an effort brings its own model and an unfiltered search
            return {"effort": request.model, "input": request.text, **(tools if filters else {})}
        return {"model": request.model, "input": request.text, **tools}

    def parse(self, raw: Json) -> Outcome:
        output = raw.get("output")
        searches = objects(output, "search_results")
        results = [each for search in searches for each in objects(search.get("results"))]
        whole = "\n\n".join(
            "".join(text(part.get("text")) for part in objects(each.get("content"), "output_text"))
            for each in openai.answers(output)
        )
        usage = mapping(raw.get("usage"))
        return Outcome(
            Status.FAILED if raw.get("error") else openai.status_of(raw),
            content=citations.assemble(whole, _cited(whole, results)) if whole.strip() else None,
            usage=usage,
            meter=replace(replies.meter(usage, len(searches)), microdollars=_cost(usage)),
            detail=openai.detail_of(raw),
            raw=replies.redact(raw),
        )


def _cost(usage: Json) -> int | None:
    cost = mapping(usage.get("cost"))
    total = cost.get("total_cost")
    if cost.get("currency") == "USD" and isinstance(total, int | float) and 0 <= total < 10**6:
        return round(total * 10**6)
    return None


def enforced(filters: Filters) -> tuple[Filter, ...]:
    sites = filters.without_paths(*list(_site_lists(filters))[:1])
    return (*sites, *([Filter.SINCE] if filters.since else []))


def _site_lists(filters: Filters) -> dict[Filter, list[str]]:
    """Those that fit. It takes only one, which is never cut short."""
    lists = {
        Filter.INCLUDE_DOMAINS: filters.hosts_to_use,
        Filter.EXCLUDE_DOMAINS: [f"-{host}" for host in filters.hosts_to_leave_out],
    }
    return {name: hosts for name, hosts in lists.items() if 0 < len(hosts) <= MAX_DOMAINS}


def _search_filters(filters: Filters) -> Json:
    sent: Json = {}
    if hosts := next(iter(_site_lists(filters).values()), None):
        sent["search_domain_filter"] = hosts
    if filters.since:
        sent["search_after_date_filter"] = f"{filters.since:%m/%d/%Y}"
    return sent


def _cited(whole: str, results: list[Json]) -> list[Citation]:
    """Markers such as `[1]` or `[web:1]` are linked only where exactly one result has that id."""
    listed = [Citation(text(each.get("url")) or None, text(each.get("title"))) for each in results]
    by_id: dict[str, set[Citation]] = {}
    for result, source in zip(results, listed, strict=True):
        by_id.setdefault(str(result.get("id")), set()).add(source)
    cited = []
    for run in _MARKERS.finditer(whole):
        matches = [by_id.get(number, set()) for number in re.findall(r"\d+", run[1] or "")]
        if all(len(match) == 1 for match in matches):
            cited += [Citation(s.url, s.title, *run.span()) for match in matches for s in match]
    return cited + listed


SONAR = Provider(
    id="perplexity-sonar",
    label="Perplexity",
    summary=gettext_noop("A short cited answer in seconds."),
    # No retention is given, so it gets no private text: its models may search without being asked.
    vendor=Vendor(
        id="perplexity",
        name="Perplexity",
        key_names=("PERPLEXITY_API_KEY",),
        base_url="https://api.perplexity.ai/v1",
        answer_model="perplexity/sonar",
    ),
    kind=Kind.QUICK,
    connect=Perplexity,
    price=50,
    model="fast",
    rates=Meter(20, 100, 100),
    enforced=enforced,
)
