"""Gemini's way of citing: offsets are UTF-8 bytes into the text of all parts joined."""

from simulator.faults import Fault
from simulator.runs import Run, RunKind
from simulator.wire import Json
from simulator.writing import chart
from simulator.writing.compose import compose
from simulator.writing.draft import Chart, Claim, Source, sources_of


def content_of(run: Run) -> list[Json]:
    """The agent marks each claim and annotates the marker. A model annotates the claim itself."""
    draft = compose(run)
    sources = sources_of([piece for piece in draft if isinstance(piece, Claim)])
    by_agent = run.kind is RunKind.RESEARCH
    parts: list[Json] = [{"type": "text", "text": ""}]
    annotations: list[Json] = []
    offset = 0
    for piece in draft:
        if isinstance(piece, Chart):
            data = chart.draw_base64(piece.scores)
            parts.append({"type": "image", "mime_type": "image/png", "data": data})
            parts.append({"type": "text", "text": ""})
            continue
        claim = Claim(piece) if isinstance(piece, str) else piece
        text, start = claim.text, offset
        if claim.sources and by_agent:
            numbers = ", ".join(str(sources.index(source) + 1) for source in claim.sources)
            start += len(text.encode()) + 1
            text += f" [cite: {numbers}]"
        offset += len(text.encode())
        parts[-1]["text"] += text
        # Google promises no order among the annotations of one marker.
        annotations += [_cite(run, source, start, offset) for source in reversed(claim.sources)]
    if annotations:
        parts[0]["annotations"] = annotations * (2 if Fault.REDIRECT_CITATIONS in run.faults else 1)
    listed = [
        f"{number}. [{source.domain}]({_link(run, source)})\n"
        for number, source in enumerate(sources, 1)
        if source.url
    ]
    if by_agent and listed:
        parts.append({"type": "text", "text": "\n\n**Sources:**\n" + "".join(listed)})
    return parts


def _cite(run: Run, source: Source, start: int, end: int) -> Json:
    annotation = {"type": "url_citation", "start_index": start, "end_index": end}
    if not source.url:
        return annotation | {"title": source.title}
    title = {} if run.kind is RunKind.RESEARCH else {"title": source.domain}
    return annotation | {"url": _link(run, source)} | title


def _link(run: Run, source: Source) -> str:
    if Fault.REDIRECT_CITATIONS in run.faults:
        return f"https://search.example.com/grounding-api-redirect/{source.domain.encode().hex()}"
    return source.url
