"""A run as server-sent events, and the ways in which such a stream breaks."""

import json
from collections.abc import Iterable, Iterator

from simulator.backend import Backend, Recording
from simulator.faults import Fault
from simulator.gemini.content import content_of
from simulator.gemini.replies import outline
from simulator.runs import ENDINGS_WITH_TEXT, FAILURE, Run
from simulator.wire import Dropped, Json, Stream, invalid
from simulator.writing.topics import thoughts_so_far

# None stands for a moment in which nothing happened.
Events = Iterable[Json | None]

FAULTS = tuple(fault for fault in Fault if fault.startswith("stream_"))
DONE = b"event: done\ndata: [DONE]\n\n"
CUT = b'[{"error": {"code": 504, "message": "Stream timed out.", "status": "DEADLINE_EXCEEDED"}}]\n'
JUNK = (
    b": keep-alive\n\n"
    b'event: step.delta\ndata: {"event_type": "step.del\n\n'
    b"data: [1, 2]\n\n"
    b'event: step.hum\ndata: {"event_type": "step.hum"}\n\n'
    b'event: step.delta\ndata: {"event_type": "step.delta", "index": 0, "delta": {}}\n\n'
)


def open_stream(backend: Backend, run: Run, last_event_id: str | None) -> Stream:
    ticks = backend.ticks()
    events: Events
    with backend.lock:
        if recording := backend.recording:
            start = _position_after(recording.events, last_event_id)
            events = _recorded(recording, start, recording.cut_after)
            recording.cut_after = None
        else:
            events = _live(run, _position_after(_timeline(run), last_event_id), ticks)
    return Stream(_frames(events, backend.take("gemini", *FAULTS), ticks))


def _position_after(events: list[Json], last_event_id: str | None) -> int:
    if last_event_id is None:
        return 0
    for position, event in enumerate(events, 1):
        if event.get("event_id") == last_event_id:
            return position
    raise invalid("'last_event_id' names no event of this interaction.")


def _recorded(recording: Recording, start: int, cut_after: int | None) -> Iterator[Json]:
    yield from recording.events[start:][:cut_after]
    if cut_after is not None:
        raise Dropped


def _live(run: Run, sent: int, ticks: Iterator[bytes]) -> Iterator[Json | None]:
    for _ in ticks:
        events = _timeline(run)
        yield from events[sent:]
        if events[-1]["event_type"] == "interaction.completed":
            return
        sent = max(sent, len(events))
        yield None
    raise Dropped


def _frames(events: Events, fault: Fault | None, ticks: Iterator[bytes]) -> Iterator[bytes]:
    sent, last_kind = 0, None
    for event in () if fault is Fault.STREAM_SILENT else events:
        if event is not None:
            sent, last_kind = sent + 1, event.get("event_type")
            yield (JUNK if fault is Fault.STREAM_JUNK else b"") + _frame(event)
        if fault is Fault.STREAM_STALLS and sent == 2:
            break
        # Breaking at a lull too means that the fault strikes even if no id ever comes.
        if event is None or "event_id" in event:
            match fault:
                case Fault.STREAM_DROPS:
                    raise Dropped
                case Fault.STREAM_CUT:
                    yield CUT
                    return
                case Fault.STREAM_ERROR:
                    yield _frame(_error("The stream was interrupted."))
                    return
            yield b""
    if fault in (Fault.STREAM_STALLS, Fault.STREAM_SILENT):
        yield from ticks
        raise Dropped
    if last_kind == "interaction.completed":
        yield DONE


def _frame(event: Json) -> bytes:
    return f"event: {event.get('event_type', 'message')}\ndata: {json.dumps(event)}\n\n".encode()


def _timeline(run: Run) -> list[Json]:
    """Every event so far. A later call returns the same events, and perhaps more."""
    status = run.status
    running = {"interaction_id": run.id, "status": "in_progress"}
    events: list[Json] = [
        {"event_type": "interaction.created", "interaction": outline(run, "in_progress")},
        {"event_type": "interaction.status_update", **running},
        {"event_type": "step.start", "index": 0, "step": {"type": "thought"}},
    ]
    for number, thought in enumerate(thoughts_so_far(run), 1):
        delta = {"type": "thought_summary", "content": {"type": "text", "text": thought}}
        events.append(_delta(0, delta) | ({} if number % 2 else {"event_id": f"thought_{number}"}))
    if status == "in_progress":
        return events
    events.append({"event_type": "step.stop", "index": 0})
    if status in ENDINGS_WITH_TEXT:
        events += _output(run)
    elif status == "failed":
        events.append(_error(FAILURE))
    return [*events, {"event_type": "interaction.completed", "interaction": outline(run, status)}]


def _output(run: Run) -> list[Json]:
    parts = content_of(run)
    annotations = parts[0].pop("annotations", None)
    events = [{"event_type": "step.start", "index": 1, "step": {"type": "model_output"}}]
    events += [_delta(1, part) | {"event_id": f"part_{n}"} for n, part in enumerate(parts, 1)]
    if annotations:
        events.append(_delta(1, {"type": "text_annotation_delta", "annotations": annotations}))
    return [*events, {"event_type": "step.stop", "index": 1}]


def _delta(index: int, delta: Json) -> Json:
    return {"event_type": "step.delta", "index": index, "delta": delta}


def _error(message: str) -> Json:
    return {"event_type": "error", "error": {"code": "api_error", "message": message}}
