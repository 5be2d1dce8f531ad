"""OpenAI's Responses API, in the background and at once."""

import re

from language.markdown import LINK
from language.translation import gettext_noop
from research.providers import replies
from research.providers.contract import Json, Meter, Outcome, Request, Status, Task
from research.providers.description import Connection, Feature, Kind, Provider, Vendor
from research.providers.filters import Filter, Filters
from research.providers.http import Api, error_words, segment
from research.providers.replies import count, mapping, objects, text
from research.reports import citations
from research.reports.citations import Citation

STATUSES = {
    "completed": Status.FINISHED,
    "failed": Status.FAILED,
    "cancelled": Status.CANCELLED,
    "incomplete": Status.CUT_SHORT,
}
MAX_TOOL_CALLS = 60
MAX_DOMAINS = 100
_INLINE_LINK = re.compile(rf"\({LINK.pattern}\)")


class Responses:
    def __init__(self, connection: Connection) -> None:
        self.api = Api(connection, {"Authorization": f"Bearer {connection.key}"})

    def create(self, request: Request) -> Outcome:
        body = self.body(request)
        outcome = self.parse(self.api.buy("/responses", body))
        return replies.checked(outcome, background="background" in body, stored=body["store"])

    def body(self, request: Request) -> Json:
        body = {
            "model": request.model,
            "input": _input(request),
            "store": bool(request.previous_id),
        }
        if request.previous_id:
            body["previous_response_id"] = request.previous_id
        if request.task != Task.ANSWER:
            body["tools"] = _tools(request)
        return body

    def parse(self, raw: Json) -> Outcome:
        status = status_of(raw)
        if status == Status.WORKING:
            return Outcome(status, id=text(raw.get("id")))
        output = raw.get("output")
        whole, cited = "", []
        for message in answers(output):
            whole += "\n\n" if whole else ""
            for part in objects(message.get("content"), "output_text"):
                base = len(whole)
                whole += text(part.get("text"))
                notes = objects(part.get("annotations"), "url_citation")
                cited += [_citation(whole, base, note) for note in notes]
        summaries = (
            s for item in objects(output, "reasoning") for s in objects(item.get("summary"))
        )
        parts = (
            part for each in answers(output) for part in objects(each.get("content"), "refusal")
        )
        refusals = [text(part.get("refusal")) for part in parts]
        usage = mapping(raw.get("usage"))
        return Outcome(
            Status.FAILED if refusals else status,
            id=text(raw.get("id")),
            content=citations.assemble(whole, cited) if whole.strip() else None,
            thoughts=tuple(filter(None, (text(each.get("text")) for each in summaries))),
            usage=usage,
            meter=replies.meter(usage, len(objects(output, "web_search_call"))),
            detail=error_words(refusals) or detail_of(raw),
            raw=replies.redact(raw),
            code="declined" if refusals else "",
            previous_id=text(raw.get("previous_response_id")),
        )


class BackgroundResponses(Responses):
    def body(self, request: Request) -> Json:
        body = super().body(request)
        if request.task == Task.ANSWER:
            return body
        return body | {
            "background": True,
            "store": True,
            "instructions": "Research thoroughly, then write a cited report in Markdown.",
            "reasoning": {"effort": "high"},  # only a verified organisation may ask for a summary
            "max_tool_calls": 1 if request.is_trial else MAX_TOOL_CALLS,
        }

    def poll(self, upstream_id: str) -> Outcome:
        return self.parse(self.api.call("GET", f"/responses/{segment(upstream_id)}"))

    def recall(self, upstream_id: str) -> str:
        """The items come newest first, and may go back into the earlier turns of a chain."""
        listed = self.api.call("GET", f"/responses/{segment(upstream_id)}/input_items")
        turns = (item for item in objects(listed.get("data")) if item.get("role") == "user")
        parts = objects(next(turns, {}).get("content"), "input_text")
        return "".join(text(part.get("text")) for part in parts)

    def cancel(self, upstream_id: str) -> None:
        self.api.call("POST", f"/responses/{segment(upstream_id)}/cancel")

    def delete(self, upstream_id: str) -> None:
        self.api.call("DELETE", f"/responses/{segment(upstream_id)}")


def answers(output: object) -> list[Json]:
    """The messages, without those in which the model only says what it is about to do."""
    return [each for each in objects(output, "message") if each.get("phase") != "commentary"]


def status_of(raw: Json) -> Status:
    status = STATUSES.get(text(raw.get("status")), Status.WORKING)
    if status == Status.FINISHED and not isinstance(raw.get("output"), list):
        return Status.UNREADABLE
    return status


def detail_of(raw: Json) -> str:
    return error_words([raw.get("error"), mapping(raw.get("incomplete_details")).get("reason")])


def _input(request: Request) -> str | list[Json]:
    if not request.files:
        return request.text
    parts: list[Json] = [{"type": "input_text", "text": request.text}]
    for file in request.files:
        data = f"data:{file.mime};base64,{replies.encode(file.data)}"
        if file.mime.startswith("image/"):
            parts.append({"type": "input_image", "image_url": data, "detail": "auto"})
        else:
            parts.append({"type": "input_file", "filename": file.name, "file_data": data})
    return [{"role": "user", "content": parts}]


def enforced(filters: Filters) -> tuple[Filter, ...]:
    """A list that is too long is not sent at all, since a part of it would be another filter."""
    fits = 0 < len(filters.hosts_to_use) <= MAX_DOMAINS
    return filters.without_paths(Filter.INCLUDE_DOMAINS) if fits else ()


def _tools(request: Request) -> list[Json]:
    search: Json = {"type": "web_search"}
    if 0 < len(hosts := request.filters.hosts_to_use) <= MAX_DOMAINS:
        search["filters"] = {"allowed_domains": hosts}
    tools = [search] if request.tools.web_search else []
    if server := request.context_server:
        tools.append(
            {
                "type": "mcp",
                "server_label": "private_notes",
                "server_url": server.url,
                "headers": {"Authorization": f"Bearer {server.token}"},
                "allowed_tools": list(server.tools),
                "require_approval": "never",  # nobody is there to approve
            }
        )
    return tools


def _citation(whole: str, base: int, note: Json) -> Citation:
    """Offsets are characters, and cover an inline `([domain](url))`, which the marker replaces."""
    url, title = text(note.get("url")) or None, text(note.get("title"))
    start, end = base + count(note.get("start_index")), base + count(note.get("end_index"))
    if _INLINE_LINK.fullmatch(whole, start, end):
        return Citation(url, title, start, end)
    # Offsets after an emoji may be UTF-16 units, and so point a little too far.
    *_, link = None, *_INLINE_LINK.finditer(whole, max(base, start - 40), end)
    if link and url and url in link[0]:
        return Citation(url, title, *link.span())
    return citations.after(whole, end, url, title)


VENDOR = Vendor(
    id="openai",
    name="OpenAI",
    key_names=("OPENAI_API_KEY",),
    base_url="https://api.openai.com/v1",
    answer_model="gpt-6.2-sol",
    retention=gettext_noop("OpenAI keeps a stored request for at least 30 days."),
)
DEEP_RESEARCH = Provider(
    id="openai-deep-research",
    label=gettext_noop("OpenAI deep research"),
    summary=gettext_noop("A reasoning model searches at length and writes a cited report."),
    vendor=VENDOR,
    kind=Kind.BACKGROUND,
    connect=BackgroundResponses,
    price=1000,
    model="gpt-6.2-sol",
    features=frozenset({Feature.ATTACHMENTS}),
    rates=Meter(200, 1000, 1000),
    has_trial=True,
    enforced=enforced,
)
RESPONSES = Provider(
    id="openai-responses",
    label=gettext_noop("OpenAI with web search"),
    summary=gettext_noop("A short cited answer within a minute or two."),
    vendor=VENDOR,
    kind=Kind.QUICK,
    connect=Responses,
    price=200,
    model="gpt-6.2-sol",
    features=frozenset({Feature.ATTACHMENTS}),
    rates=DEEP_RESEARCH.rates,
    enforced=enforced,
)
