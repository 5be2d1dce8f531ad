"""Ids that describe their run, so that any simulator can answer for them without storage."""

import base64
import json
import secrets
import zlib

from simulator.runs import Note, Run, RunKind

NOTES = 3
TITLE_LENGTH = 48
LARGEST_DESCRIPTION = 8192


def encode(run: Run) -> str:
    description = [
        secrets.token_hex(4),
        run.vendor,
        run.kind,
        run.model,
        run.topic,
        run.started_at,
        run.seconds,
        [int(flag) for flag in (run.background, run.web_enabled, run.charts, run.thinks_aloud)],
        [note.title[:TITLE_LENGTH] for note in run.notes[:NOTES]],
    ]
    packed = zlib.compress(json.dumps(description, separators=(",", ":")).encode(), 9)
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def decode(run_id: str) -> Run | None:
    try:
        packed = base64.urlsafe_b64decode(run_id.partition("_")[2] + "==")
        unpacker = zlib.decompressobj()
        description = json.loads(unpacker.decompress(packed, LARGEST_DESCRIPTION))
        _, vendor, kind, model, topic, started_at, seconds, flags, titles = description
        background, web_enabled, charts, thinks_aloud = map(bool, flags)
        run = Run(
            id=run_id,
            vendor=str(vendor),
            kind=RunKind(kind),
            model=str(model),
            text=str(topic),
            topic=str(topic),
            started_at=float(started_at),
            seconds=float(seconds),
            background=background,
            web_enabled=web_enabled,
            charts=charts,
            thinks_aloud=thinks_aloud,
            notes=[Note(str(title)) for title in titles],
        )
    except (ValueError, TypeError, zlib.error):
        return None
    return run if unpacker.eof else None
