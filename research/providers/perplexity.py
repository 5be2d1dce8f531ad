"""Perplexity's Agent API, whose replies have the outline of OpenAI's."""

import re

from research.providers import openai, replies
from research.providers.contract import Json, Meter, Outcome, Request, Status, Task
from research.providers.description import Connection, Kind, Provider, Vendor
from research.providers.http import Api
from research.providers.replies import mapping, objects, text
from research.reports import citations
from research.reports.citations import Citation

EFFORTS = {"fast", "low", "medium", "high", "xhigh"}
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
        if request.model in EFFORTS:  # an effort brings its own model and search
            return {"effort": request.model, "input": request.text}
        return {"model": request.model, "input": request.text, "tools": [{"type": "web_search"}]}

    def parse(self, raw: Json) -> Outcome:
        output = raw.get("output")
        searches = objects(output, "search_results")
        results = [each for search in searches for each in objects(search.get("results"))]
        whole = "\n\n".join(
            "".join(text(part.get("text")) for part in objects(each.get("content"), "output_text"))
            for each in objects(output, "message")
        )
        usage = mapping(raw.get("usage"))
        return Outcome(
            Status.FAILED if raw.get("error") else openai.status_of(raw),
            content=citations.assemble(whole, _cited(whole, results)) if whole.strip() else None,
            usage=usage,
            meter=replies.meter(usage, len(searches)),
            detail=openai.detail_of(raw),
            raw=replies.redact(raw),
        )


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
    summary="A short cited answer in seconds.",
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
)
