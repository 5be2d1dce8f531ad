"""Google's Interactions API: the Deep Research agents, and ordinary models."""

from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import date

import httpx
from httpx_sse import aconnect_sse

from language.translation import gettext_noop
from research.providers import gemini_replies, replies
from research.providers.contract import (
    Json,
    Meter,
    Outcome,
    Refused,
    Request,
    Task,
    Thought,
    Unavailable,
)
from research.providers.description import Connection, Feature, Kind, Provider, Vendor
from research.providers.http import Api, load_json, segment
from research.providers.replies import mapping, text

# A stream that is silent for this long may have stalled for good, so it is opened again.
STREAM_IDLE_SECONDS = 45


class Grounding:
    """An ordinary model, which answers in the reply to the POST."""

    def __init__(self, connection: Connection) -> None:
        self.api = Api(connection, {"x-goog-api-key": connection.key})

    def create(self, request: Request) -> Outcome:
        body = self.body(request)
        reply = self.api.buy("/interactions", body)
        if "agent" in body:
            return replies.checked(self.parse(reply), background=True, stored=True)
        outcome = gemini_replies.parse(reply, gemini_replies.FOREGROUND_STATUSES)
        return replies.checked(outcome, background=False, stored=body["store"])

    def parse(self, raw: Json) -> Outcome:
        return gemini_replies.parse(raw)

    def body(self, request: Request) -> Json:
        body = {"model": request.model, "store": bool(request.previous_id), **_input(request)}
        if request.task != Task.ANSWER:
            body["tools"] = [{"type": "google_search"}]
        return body


class DeepResearch(Grounding):
    def body(self, request: Request) -> Json:
        if request.task == Task.ANSWER:
            return super().body(request)
        return {
            "agent": request.model,
            "background": True,
            "store": True,
            "agent_config": {
                "type": "deep-research",
                "thinking_summaries": "auto",
                "visualization": "auto" if request.tools.charts else "off",
                "collaborative_planning": request.task == Task.PLAN,
            },
            "tools": _tools(request),
            **_input(request),
        }

    def poll(self, upstream_id: str) -> Outcome:
        return self.parse(self.api.call("GET", f"/interactions/{segment(upstream_id)}"))

    def cancel(self, upstream_id: str) -> None:
        self.api.call("POST", f"/interactions/{segment(upstream_id)}/cancel")

    def delete(self, upstream_id: str) -> None:
        self.api.call("DELETE", f"/interactions/{segment(upstream_id)}")

    async def think(self, upstream_id: str, after: str | None) -> AsyncIterator[Thought]:
        path = f"/interactions/{segment(upstream_id)}"
        query = {"stream": "true"} | ({"last_event_id": after} if after else {})
        try:
            async with (
                httpx.AsyncClient(**self.api.options, timeout=STREAM_IDLE_SECONDS) as client,
                aconnect_sse(client, "GET", path, params=query) as source,
            ):
                source.response.raise_for_status()
                async for frame in source.aiter_sse():
                    event = mapping(load_json(frame.data))
                    delta = mapping(event.get("delta"))
                    summary = delta.get("content") if delta.get("type") == "thought_summary" else {}
                    words, event_id = mapping(summary).get("text"), event.get("event_id")
                    yield Thought(text(words).strip(), text(event_id) or None)
        except httpx.HTTPError:
            raise Unavailable("stream") from None


def _input(request: Request) -> Json:
    files = [
        {
            "type": "image" if file.mime.startswith("image/") else "document",
            "mime_type": file.mime,
            "data": replies.encode(file.data),
        }
        for file in request.files
    ]
    parent = {"previous_interaction_id": request.previous_id} if request.previous_id else {}
    parts = [{"type": "text", "text": request.text}, *files]
    return {"input": parts if files else request.text, **parent}


def _tools(request: Request) -> list[Json]:
    chosen = {
        "google_search": request.tools.web_search,
        "url_context": request.tools.url_reading,
        "code_execution": request.tools.code_execution,
    }
    tools: list[Json] = [{"type": name} for name, wanted in chosen.items() if wanted]
    if stores := request.tools.file_stores:
        tools.append({"type": "file_search", "file_search_store_names": list(stores)})
    if server := request.context_server:
        tools.append(
            {
                "type": "mcp_server",
                "name": "private_notes",
                "url": server.url,
                "headers": {"Authorization": f"Bearer {server.token}"},
                "allowed_tools": [{"tools": list(server.tools)}],
            }
        )
    if not tools:
        raise Refused("no_tools")  # the agent would take an empty list to mean the web
    return tools


VENDOR = Vendor(
    id="gemini",
    name="Google (Gemini API)",
    key_names=("GEMINI_API_KEY", "GOOGLE_GENAI_API_KEY"),
    base_url="https://generativelanguage.googleapis.com/v1beta",
    answer_model="gemini-3.8-flash",
    retention=gettext_noop("On its paid tier, Google keeps a request for up to 55 days."),
    is_grounded=True,
)
DEEP_RESEARCH = Provider(
    id="gemini-deep-research",
    label="Deep Research",
    summary=gettext_noop(
        "Gemini reads widely and writes a cited report with charts. Usually under 20 minutes."
    ),
    vendor=VENDOR,
    kind=Kind.BACKGROUND,
    connect=DeepResearch,
    price=300,
    model="deep-research-preview-04-2026",
    features=frozenset(Feature),
    rates=Meter(200, 1200, 1400),
    has_max=True,
)
DEEP_RESEARCH_MAX = replace(
    DEEP_RESEARCH,
    id="gemini-deep-research-max",
    label="Deep Research Max",
    summary=gettext_noop("About twice the searches and far more reading. Up to an hour."),
    price=1500,
    model="deep-research-max-preview-04-2026",
    is_max=True,
    has_max=False,
    needs_permission=True,
)
GROUNDING = Provider(
    id="gemini-grounding",
    label=gettext_noop("Gemini with Search"),
    summary=gettext_noop("A short cited answer in seconds."),
    vendor=VENDOR,
    kind=Kind.QUICK,
    connect=Grounding,
    price=100,
    model="gemini-3.8-flash",
    features=frozenset({Feature.ATTACHMENTS}),
    rates=Meter(75, 375, 1400),
    later_rates=((date(2027, 1, 1), Meter(150, 750, 1400)),),
)
