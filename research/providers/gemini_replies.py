"""Reading an Interaction, as `steps` or in the older `outputs` shape."""

import base64

from language.translation import gettext as _
from language.translation import gettext_noop
from research.providers import replies
from research.providers.contract import Json, Meter, Outcome, Status
from research.providers.http import error_words
from research.providers.replies import count, mapping, objects, text
from research.reports import citations
from research.reports.citations import Citation
from research.reports.content import MARKER, Chart, Content, chart_from

STATUSES = {
    "completed": Status.FINISHED,
    "failed": Status.FAILED,
    "cancelled": Status.CANCELLED,
    "incomplete": Status.CUT_SHORT,
    "budget_exceeded": Status.CUT_SHORT,
    "requires_action": Status.WAITING,
    "requires_continuation": Status.WORKING,  # in the background, the server goes on by itself
    "idle": Status.WORKING,
}
# An ordinary model has only its one reply, and nothing goes on after that.
FOREGROUND_STATUSES = STATUSES | dict.fromkeys(("requires_continuation", "idle"), Status.CUT_SHORT)
MISSING_CHART = gettext_noop(
    "The provider made a chart that it did not include as a readable image."
)


def parse(raw: Json, statuses: dict[str, Status] = STATUSES) -> Outcome:
    status = statuses.get(text(raw.get("status")), Status.WORKING)
    if status == Status.WORKING:
        return Outcome(status, id=text(raw.get("id")))
    steps = _this_turn(raw)
    outputs = objects(steps, "model_output")
    content, charts = _read([item for step in outputs for item in objects(step.get("content"))])
    if status == Status.FINISHED and content is None and _has_unknown_text(raw):
        status = Status.UNREADABLE
    usage = mapping(raw.get("usage"))
    turns = objects(raw.get("steps"), "user_input")
    asked = objects(turns[-1].get("content")) if turns else []
    summaries = (s for step in objects(steps, "thought") for s in objects(step.get("summary")))
    results = (r for s in objects(steps, "google_search_result") for r in objects(s.get("result")))
    return Outcome(
        status,
        id=text(raw.get("id")),
        content=content,
        charts=charts,
        thoughts=tuple(filter(None, (text(each.get("text")).strip() for each in summaries))),
        search_suggestions=tuple(
            dict.fromkeys(filter(None, (text(each.get("search_suggestions")) for each in results)))
        ),
        usage=usage,
        echo="".join(text(item.get("text")) for item in asked),
        meter=_meter(usage, steps),
        detail=error_words(
            [raw.get("errors"), raw.get("error"), [s.get("error") for s in outputs]]
        ),
        raw=replies.redact(raw),
        previous_id=text(raw.get("previous_interaction_id")),
    )


def _this_turn(raw: Json) -> list[Json]:
    if "steps" not in raw:
        return [
            {"type": "model_output", "content": [item]}
            if objects([item], "text", "image")
            else item
            for item in objects(raw.get("outputs"))
        ]
    steps = objects(raw["steps"])
    inputs = [at for at, step in enumerate(steps) if step.get("type") == "user_input"]
    return steps[inputs[-1] + 1 :] if inputs else steps


def _read(items: list[Json]) -> tuple[Content | None, tuple[Chart, ...]]:
    whole = ""
    charts, positions, missing = [], [], False
    annotations: list[tuple[int, Json]] = []  # each with the byte offset of its text item
    size = 0
    for item in items:
        if item.get("type") == "text":
            annotations += [(size, each) for each in objects(item.get("annotations"))]
            whole += text(item.get("text"))
            size += len(text(item.get("text")).encode())
        elif item.get("type") == "image":
            if chart := _chart(item):
                charts.append(chart)
                positions.append(len(whole))
            else:
                missing = True
    if not whole.strip():
        return None, ()

    body, listed = citations.split_source_list(whole)
    on_markers, others = _locate(body, annotations)
    numbers, urls = {source.number for source in listed}, {source.url for source in listed}
    unlisted = [each for each in on_markers if each.url is None or each.url not in urls]
    inferred = citations.infer_sources(body, unlisted if listed else on_markers)
    known = listed + [source for source in inferred if source.number not in numbers]
    if MARKER.search(body):  # then the text already cites, and needs no markers from us
        others = [Citation(each.url, each.title) for each in others]
    body += f"\n\n*{_(MISSING_CHART)}*" if missing else ""
    cited = others + citations.cite_tags(body)
    return citations.assemble(body, cited, known, positions), tuple(charts)


def _locate(
    body: str, annotations: list[tuple[int, Json]]
) -> tuple[list[Citation], list[Citation]]:
    """Sorts annotations into those that cover a marker and those that cover a claim.

    Offsets are UTF-8 bytes. Recordings count them from the start of the joined text, while the
    types suggest the start of the item, so both are tried.
    """
    spans = [
        (base, count(each.get("start_index")), count(each.get("end_index")), each)
        for base, each in annotations
    ]
    at = citations.character_offsets(
        body, (n for base, start, end, __ in spans for n in (start, end, base + start, base + end))
    )
    on_markers, others = [], []
    for base, start, end, each in spans:
        url = text(each.get("url")) or None
        title = text(each.get("title")) or text(each.get("file_name")) or text(each.get("name"))
        for shift in (0, base):
            if citations.is_marker(body, at.get(shift + start), at.get(shift + end)):
                on_markers.append(Citation(url, title, at[shift + start], at[shift + end]))
                break
        else:
            others.append(citations.after(body, at.get(base + end) if end else None, url, title))
    return on_markers, others


def _chart(item: Json) -> Chart | None:
    try:
        return chart_from(base64.b64decode(text(item.get("data"))))
    except ValueError:
        return None


def _has_unknown_text(raw: Json) -> bool:
    """Whether a reply without a report holds prose somewhere that this parser does not look."""

    def prose(value: object) -> bool:
        if isinstance(value, dict):
            known = value.get("type") in ("thought", "google_search_result")
            return not known and any(map(prose, value.values()))
        if isinstance(value, list):
            return any(map(prose, value))
        return isinstance(value, str) and value.count(" ") > 20

    return prose(replies.redact(raw))


def _meter(usage: Json, steps: list[Json]) -> Meter:
    counted = objects(usage.get("grounding_tool_count"), "google_search")
    queries = (
        mapping(s.get("arguments")).get("queries") for s in objects(steps, "google_search_call")
    )
    read = count(usage.get("total_input_tokens")) + count(usage.get("total_tool_use_tokens"))
    return Meter(
        read,
        count(usage.get("total_output_tokens")) + count(usage.get("total_thought_tokens")),
        sum(count(each.get("count")) for each in counted)
        or sum(len(each) for each in queries if isinstance(each, list)),
        cached_tokens=min(count(usage.get("total_cached_tokens")), read),
    )
