"""Perplexity's Agent API. A citation is a bare [n] that matches the id of a search result."""

import re

from simulator import responses
from simulator.runs import Run
from simulator.vendor import Vendor
from simulator.wire import (
    Answer,
    Json,
    Refusal,
    Request,
    objects,
    require,
    require_known,
    section,
    string,
    strings,
)
from simulator.writing.compose import compose
from simulator.writing.draft import claims_of, sources_of

MODEL = "perplexity/sonar"
EFFORTS = ("fast", "low", "medium", "high", "xhigh")
PARAMETERS = {
    *("input", "instructions", "effort", "preset", "model", "models", "background", "store"),
    *("stream", "tools", "tool_choice", "max_output_tokens", "max_steps", "reasoning"),
    *("language_preference", "previous_response_id", "response_format", "temperature", "top_p"),
}
DATE_FILTERS = (
    *("search_after_date_filter", "search_before_date_filter"),
    *("last_updated_after_filter", "last_updated_before_filter"),
)


class Perplexity(Vendor):
    name = "perplexity"
    prefix = "/perplexity/v1"
    collection = "responses"

    def route(self, request: Request, path: list[str]) -> Answer:
        if path == ["chat", "completions"]:
            raise Refusal(403, "permission_denied", "Chat completions have been retired.")
        return super().route(request, [self.collection, *path[1:]] if path[0] == "agent" else path)

    def error(self, refusal: Refusal) -> Json:
        kind = "invalid_api_key" if refusal.status == 401 else refusal.code
        return {"error": {"message": refusal.message, "type": kind, "code": refusal.status}}

    def models(self) -> Json:
        model = {"id": MODEL, "object": "model", "created": 0, "owned_by": "perplexity"}
        return {"object": "list", "data": [model]}

    def read(self, body: Json) -> Run:
        require_known(body, PARAMETERS)
        model, effort = string(body, "model"), string(body, "effort")
        bundled = bool(effort or body.get("preset"))
        require(bundled or model or body.get("models"), "Give an 'effort' or a 'model'.")
        require(not effort or effort in EFFORTS, f"'{effort}' is not an effort.")
        require(not model or "/" in model, f"The model '{model}' is not supported.")
        tools = objects(body.get("tools"), "tools")
        for tool in tools:
            kind = string(tool, "type")
            require(kind in ("web_search", "fetch_url"), f"The tool '{kind}' is not supported.")
            _check_filters(section(tool, "filters"))
        # An effort brings its own search tool, whatever the request lists.
        searches = bundled or bool(tools)
        run = responses.read(body, self.name, model or MODEL, has_tools=searches)
        run.web_enabled = searches
        return run

    def describe(self, run: Run, status: str) -> Json:
        reply = responses.outline(run, status)
        if run.shows_text(status):
            claims = claims_of(compose(run))
            ids = {source: number for number, source in enumerate(sources_of(claims), 1)}
            results = [
                {"id": number, "url": source.url, "title": source.title, "snippet": "Simulated."}
                for source, number in ids.items()
            ]
            if results:
                found = {"type": "search_results", "queries": [run.topic], "results": results}
                reply["output"].append(found)
            text = "".join(
                claim.text + "".join(f"[{ids[source]}]" for source in claim.sources)
                for claim in claims
            )
            responses.add_message(reply, run, {"text": text, "annotations": []})
        if status != "queued" and run.shows_usage(status):
            reply["usage"] = _usage(run)
        return reply


def _check_filters(filters: Json) -> None:
    known = {"search_domain_filter", "search_recency_filter", *DATE_FILTERS}
    require_known(filters, known, "filters.")
    domains = strings(filters.get("search_domain_filter") or [], "search_domain_filter")
    require(len(domains) <= 20, "'search_domain_filter' holds at most 20 domains.")
    signs = {domain.startswith("-") for domain in domains}
    require(len(signs) < 2, "'search_domain_filter' either allows domains or denies them.")
    for name in DATE_FILTERS:
        day = string(filters, name)
        require(not day or re.fullmatch(r"\d\d?/\d\d?/\d{4}", day), f"'{name}' is MM/DD/YYYY.")


def _usage(run: Run) -> Json:
    read, written = run.tokens
    cost = {"input_cost": read / 4e6, "output_cost": written / 1e6, "tool_calls_cost": 0.001}
    return {
        "input_tokens": read,
        "output_tokens": written,
        "total_tokens": read + written,
        "cost": {"currency": "USD", **cost, "total_cost": round(sum(cost.values()), 6)},
    }
